package dev.daybook.backend.attached.scripts;

import static dev.daybook.backend.attached.scripts.SampleJobs.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.protocol.Errno;
import dev.daybook.scheduler.command.Report;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The nodes' answers are scripted here. {@link TaskLookTest} tests how a node comes to them. */
class NodeSignalsTest {
  private static final int STOP = 19;
  private static final int CONT = 18;

  @TempDir Path dir;
  private final Queue<Report> reports = new ConcurrentLinkedQueue<>();
  private final Job job = SampleJobs.expiring(SampleJobs.running(1234, 3), 2e9);
  private final AtomicLong nanoTime = new AtomicLong();
  private FakeNodes nodes;
  private NodeSignals signals;

  @BeforeEach
  void connect() throws IOException {
    nodes = new FakeNodes(dir);
    signals = new NodeSignals(nodes.link, Optional::empty, reports::add, nanoTime::get);
  }

  @AfterEach
  void disconnect() throws IOException {
    signals.close();
    nodes.close();
  }

  @Test
  void aStopIsSentAgainUntilEveryNodeHasObeyed() {
    answer(rank -> rank < 2 || sent().size() >= 3 ? "obeyed" : "pending 77");

    signals.suspend(SampleJobs.askedToSuspend(job));

    assertThat(problem()).isEmpty();
    assertThat(sent()).hasSizeGreaterThanOrEqualTo(3).containsOnly(STOP);
    assertThat(looksAt(0)).isOne();
    assertThat(expirations()).containsOnly(0.0);
    assertThat(nodes.requests("event.publish").get(0).json().path("topic").asText())
        .isEqualTo("shell-1234.kill");
  }

  @Test
  void aNodeWithoutTasksCountsOnlyOnceAnotherHasObeyed() {
    answer(rank -> rank == 0 ? "obeyed" : "idle");

    signals.suspend(SampleJobs.askedToSuspend(job));

    assertThat(problem()).isEmpty();
    assertThat(looksAt(1)).isGreaterThan(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          obeyed | pending 77 | on n2 (rank 2), process 77 did not stop
          obeyed | hang       | on n2 (rank 2), its broker did not answer
          idle   | idle       | on n0 (rank 0), no task of it was found; unconfirmed on 2 more
          """)
  void aFailedSuspensionNamesTheNodeAndIsUndone(String others, String last, String problem) {
    answer(rank -> rank < 2 ? others : last);
    signals.suspend(SampleJobs.askedToSuspend(job));
    soon().until(() -> looksAt(2) > 0);
    nodes.link.call("job-exec.expiration", null).join(); // The nodes' answers come before this one.

    nanoTime.addAndGet(Duration.ofSeconds(8).toNanos());

    assertThat(problem()).isEqualTo(problem);
    soon().until(() -> sent().contains(CONT));
  }

  @Test
  void aLostBrokerFailsASuspensionAtOnce() {
    answer(rank -> rank < 2 ? "obeyed" : "lost");

    signals.suspend(SampleJobs.askedToSuspend(job));

    assertThat(problem()).isEqualTo("on n2 (rank 2), its broker was lost");
    soon().until(() -> sent().contains(CONT));
  }

  @Test
  void aContIsSentAgainUntilEveryNodeHasObeyed() {
    answer(rank -> rank != 1 || sent().size() >= 3 ? "obeyed" : "pending 77");

    signals.resume(SampleJobs.resumed(job));

    soon().until(() -> looksAt(1) >= 2 && sent().size() >= 3);
    assertThat(sent()).containsOnly(CONT);
  }

  @Test
  void aUsersContIsDroppedWhileTheJobIsSuspendedOrAboutToBe() {
    signals.signal(SampleJobs.askedToSuspend(job), CONT);
    signals.signal(SampleJobs.suspended(job), CONT);
    signals.signal(SampleJobs.suspended(job), 10);
    signals.signal(job, CONT);

    soon().untilAsserted(() -> assertThat(sent()).containsExactly(10, CONT));
  }

  @Test
  void theOldExpirationIsNeverGivenBackToAJobThatWasStopped() {
    answer(rank -> "obeyed");
    signals.expire(SampleJobs.suspended(job));
    signals.resume(SampleJobs.resumed(job));
    signals.expire(SampleJobs.expiring(SampleJobs.resumed(job), 3e9));

    soon().untilAsserted(() -> assertThat(expirations()).containsExactly(0.0, 3e9));
  }

  @Test
  void aWithdrawnSuspensionGivesTheTimeLimitBack() {
    answer(rank -> "obeyed");
    signals.resume(SampleJobs.after(SampleJobs.askedToSuspend(job), JobEvent.Plain.RESUME));

    soon().untilAsserted(() -> assertThat(expirations()).containsExactly(2e9));
  }

  @Test
  void endingAJobKillsItIfSuspendedAndElseLetsItHearItsTerm() {
    answer(rank -> "obeyed");
    signals.terminate(job);
    signals.terminate(SampleJobs.askedToSuspend(job));
    signals.terminate(SampleJobs.suspended(job));

    soon().untilAsserted(() -> assertThat(sent()).containsExactly(CONT, 9));
  }

  private void answer(IntFunction<String> byRank) {
    nodes.broker.on(
        "rexec.exec",
        request -> {
          String answer = byRank.apply(request.nodeid());
          if (answer.equals("lost")) {
            nodes.broker.send(request.error(FakeNodes.EHOSTUNREACH, null));
          } else if (!answer.equals("hang")) {
            ObjectNode output = Json.object();
            output.putObject("io").put("stream", "stdout").put("data", answer + "\n");
            nodes.broker.send(request.response(output));
            nodes.broker.send(request.error(Errno.ENODATA, null));
          }
        });
  }

  private String problem() {
    Report.Suspended report = (Report.Suspended) soon().until(reports::poll, Objects::nonNull);
    assertThat(report.actAt()).isEqualTo(SampleJobs.ACT_AT);
    return report.problem();
  }

  private List<Integer> sent() {
    return nodes.requests("event.publish").stream()
        .map(request -> Base64.getDecoder().decode(request.json().path("payload").asText()))
        .map(bytes -> Json.parse(Arrays.copyOf(bytes, bytes.length - 1)).path("signum").asInt())
        .toList();
  }

  private List<Double> expirations() {
    return nodes.requests("job-exec.expiration").stream()
        .map(request -> request.json().path("expiration").asDouble())
        .toList();
  }

  private long looksAt(int rank) {
    return nodes.requests("rexec.exec").stream().filter(look -> look.nodeid() == rank).count();
  }
}
