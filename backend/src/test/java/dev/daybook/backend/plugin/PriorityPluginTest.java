package dev.daybook.backend.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PriorityPluginTest extends PluginFixture {
  private void startWith(String command, String timeout) throws IOException {
    start("[priority]\ntype = 'command'\ntimeout = '%s'\ncommand = %s".formatted(timeout, command));
  }

  @Test
  void theExamplePutsShorterJobsFirst() throws IOException {
    startWith("['../examples/priority.py']", "30s");

    assertThat(awaitPriority(submit(800))).isEqualTo(16_604_000);
    assertThat(awaitPriority(submit(4800))).isEqualTo(16_600_000);
    assertThat(awaitPriority(submit(0))).isEqualTo(16_000_000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          exit 0 | exited with status 0
          echo '[1]' | expected an object
          say '"priority": -1' | answer.priority
          say '"priority": 4294967296' | answer.priority
          """)
  void afterAFaultItIsAskedAgainAboutWhatItHadNotAnswered(String fault, String cause)
      throws IOException {
    startWith(
        shell(
            "if first_life; then next; say '\"priority\": 1'; next; %s; sleep 60; fi\n"
                    .formatted(fault)
                + "until [ -e mended ]; do sleep 0.01; done\n"
                + "while next; do say '\"priority\": 4294967295'; done"),
        "30s");
    JobId answered = submit(60);
    JobId unanswered = submit(60);

    awaitProblem(cause);
    assertThat(events(unanswered, "priority")).isEmpty();

    Files.createFile(directory.resolve("mended"));
    assertThat(awaitPriority(unanswered)).isEqualTo(4294967295L);
    assertThat(awaitPriority(answered)).isEqualTo(1);
    awaitHealth();
  }

  @Test
  void oneThatNeverReadsHoldsUpOnlyItsJobsAndIsTimedOut() throws IOException {
    startWith(
        shell("[ -e mended ] || sleep 60; while next; do say '\"priority\": 5'; done"), "200ms");
    int moreThanThePipeHolds = 600;
    client()
        .pipeline(
            "job-ingest.submit",
            Collections.nCopies(moreThanThePipeHolds, request(60)),
            64,
            each -> each,
            (each, answer) -> assertThat(answer.errnum()).isZero());

    awaitProblem("the priority plugin did not answer");
    assertThat(status().at("/jobs/priority").asInt()).isEqualTo(moreThanThePipeHolds);

    Files.createFile(directory.resolve("mended"));
    eventually(() -> status().at("/jobs/inactive").asInt() == moreThanThePipeHolds);
  }

  @Test
  void aSlowOneThatMakesProgressIsLeftAlone() throws IOException {
    startWith(
        shell("first_life || exit; while next; do sleep 0.1; say '\"priority\": 5'; done"), "1s");
    List<JobId> jobs = new ArrayList<>();
    for (int i = 0; i < 14; i++) {
      jobs.add(submit(60));
    }

    assertThat(jobs).allSatisfy(job -> assertThat(awaitPriority(job)).isEqualTo(5));
  }

  @Test
  void aFloodLeavesTheDaemonServing() throws IOException {
    startWith(
        shell(
            """
            next; yes noise | head -n 20000 >&2
            yes '{"id": 1, "priority": 1}' | head -n 20000
            yes "$(say '"priority": 9')"
            """),
        "30s");

    awaitEvent(submit(60), "clean");
    assertThat(status().required("problems")).isEmpty();
  }

  @Test
  void aCancelledJobIsNotAskedAboutAgain() throws IOException {
    startWith(
        shell(
            "while next; do case $job in *'\"duration\":13'*) exit 1;; esac; say '\"priority\": 5'; done"),
        "30s");
    JobId indigestible = submit(13);
    JobId behindIt = submit(60);
    awaitProblem("exited with status 1");

    client()
        .call(
            "job-manager.raise",
            Json.object().put("id", indigestible.value()).put("type", "cancel").put("severity", 0));

    assertThat(awaitPriority(behindIt)).isEqualTo(5);
  }
}
