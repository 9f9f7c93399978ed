package dev.daybook.backend.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunHookTest extends PluginFixture {
  private void startWith(String hook) throws IOException {
    start("[dispatch]\nmax-backoff = '50ms'\nhook = " + hook);
  }

  @Test
  void theExampleRefusesWhatIsOverBudget() throws IOException {
    startWith("['../examples/budget-hook.py', '3']");

    awaitEvent(submit(7200), "clean");
    JobId tooDear = submit(7200);

    assertThat(awaitRefusal(tooDear))
        .isEqualTo("over budget: it needs 2 core-hours and 1 are left");
    awaitEvent(submit(3600), "clean");
    assertThat(events(tooDear, "alloc")).isEmpty();
  }

  @Test
  void itReadsNoEnvironmentAndMayAnswerInAnyOrder() throws IOException {
    startWith(
        shell(
            """
            next; echo "$job" >read.json; first=$id
            next; printf '\\r\\n{"id": %s, "accept": true}\\r\\n' $id
            id=$first; say '"accept": false, "reason": "'"$(printf '😀%.0s' $(seq 2000))"'"'
            cat >/dev/null
            """));
    JobId first = submit(60);
    JobId second = submit(60);

    awaitEvent(second, "clean");
    assertThat(awaitRefusal(first)).isEqualTo("😀".repeat(1024));
    JsonNode read = Json.parse(Files.readString(directory.resolve("read.json")));
    assertThat(read.fieldNames()).toIterable().containsExactly("id", "userid", "jobspec", "R");
    assertThat(read.toString()).doesNotContain("secret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          sleep 60 & exit 3 | exited with status 3
          echo yes | invalid JSON
          echo '{"accept": true}' | answer.id
          id=7; say '"accept": true' | no call about job 7
          say '"accept": "true"' | answer.accept
          say '"reason": "none"' | answer.accept
          cat /dev/zero | longer than 1 MiB
          """)
  void aFaultRefusesEveryCallInFlightAndTheHookIsRestarted(String fault, String cause)
      throws IOException {
    startWith(
        shell(
            "if first_life; then next; next; %s; sleep 60; fi\n".formatted(fault)
                + "until [ -e mended ]; do sleep 0.01; done\n"
                + "while next; do say '\"accept\": true'; done"));
    List<JobId> jobs = List.of(submit(60), submit(60));

    for (JobId job : jobs) {
      assertThat(awaitRefusal(job)).startsWith("the run hook ").contains(cause);
      assertThat(events(job, "alloc")).isEmpty();
    }
    awaitProblem(cause);

    Files.createFile(directory.resolve("mended"));
    jobs.forEach(job -> awaitEvent(job, "clean"));
    awaitHealth();
  }

  @Test
  void aHookThatHangsIsTimedOut() throws IOException {
    start("[dispatch]\ntimeout = '100ms'\nhook = ['sleep', '60']");

    assertThat(awaitRefusal(submit(60))).startsWith("the run hook did not answer within");
    awaitProblem("did not answer");
  }

  @Test
  void aHookThatCannotStartRefusesJobsAndTheDaemonServes() throws IOException {
    startWith("['" + directory.resolve("absent") + "']");

    awaitProblem("does its program exist?");
    assertThat(awaitRefusal(submit(60))).contains("does its program exist?");
  }
}
