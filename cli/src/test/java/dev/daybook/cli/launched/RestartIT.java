package dev.daybook.cli.launched;

import static dev.daybook.cli.launched.RealBackend.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.protocol.Client;
import dev.daybook.statemachine.format.JobId;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(120)
class RestartIT {
  @RegisterExtension final RealBackend backend = new RealBackend();
  private final CrashTestJobs jobs = new CrashTestJobs(backend);

  @Test
  void everyAcknowledgedJobSurvivesAKillAndNoIdIsReused() throws Exception {
    List<Long> acknowledged = new ArrayList<>();
    List<Long> listed = List.of();
    backend.start();
    jobs.startQueue(false);

    int kills = Integer.getInteger("kills", 3);
    for (int kill = 0; kill < kills; kill++) {
      int killAfter = 1 + kill * 37 % 100;
      List<Long> round = jobs.submitUntilKilled(killAfter);
      assertThat(round).hasSizeGreaterThanOrEqualTo(killAfter);
      assertThat(Collections.min(round))
          .isGreaterThan(listed.stream().max(Long::compare).orElse(0L));
      acknowledged.addAll(round);

      backend.start();
      listed = jobs.listIds();
      Set<Long> distinct = new HashSet<>(listed);
      assertThat(listed.size()).as("jobs listed").isEqualTo(distinct.size());
      assertThat(acknowledged.stream().filter(id -> !distinct.contains(id))).as("lost").isEmpty();
    }
    assertThat(acknowledged).doesNotHaveDuplicates().isSorted();
    System.out.printf("%d kills, %d jobs acknowledged, none lost%n", kills, acknowledged.size());
  }

  @Test
  void jobsOutliveAKillAndThoseThatEndMeanwhileKeepTheirExitCodes() throws Exception {
    backend.start();
    JobId survivor = jobs.running("survivor", TestJob.gated("survivor", 0));
    JobId failing = jobs.running("failing", TestJob.gated("failing", 7));
    JobId punctual = jobs.running("punctual", TestJob.gated("punctual", 0).limitedTo(3));
    double expiration = backend.job(punctual).required("expiration").asDouble();

    backend.kill();
    Files.createFile(backend.file("failing.go"));
    Files.createFile(backend.file("punctual.go"));
    eventually().until(() -> System.currentTimeMillis() / 1000.0 > expiration);
    backend.start();

    jobs.assertEnded(failing, "failing", 7);
    jobs.assertEnded(punctual, "punctual", 0);
    assertThat(backend.job(survivor).has("t_cleanup")).isFalse();
    Files.createFile(backend.file("survivor.go"));
    jobs.assertEnded(survivor, "survivor", 0);
  }

  @Test
  void sigtermLeavesJobsRunningAndAStoppedQueueStaysStoppedThroughAnyRestart() throws Exception {
    backend.start();
    JobId survivor = jobs.running("survivor", TestJob.gated("survivor", 3));
    jobs.startQueue(false);
    JobId waiting = backend.submit(TestJob.shell("echo >>waiting.starts"));

    assertThat(backend.terminate()).isZero();
    backend.start();
    backend.kill();
    backend.start();

    Files.createFile(backend.file("survivor.go"));
    jobs.assertEnded(survivor, "survivor", 3);
    assertThat(backend.job(waiting).has("t_run")).isFalse();
    jobs.startQueue(true);
    jobs.assertEnded(waiting, "waiting", 0);
  }

  @Test
  void aSecondBackendSaysWhoHoldsTheLockAndLeavesTheFirstServing() throws Exception {
    backend.start();

    Launched second = backend.daybook("serve");

    assertThat(second.exitCode()).isEqualTo(1);
    assertThat(second.err()).hasLineCount(1).contains(Long.toString(backend.process().pid()));
    try (Client fresh = Client.connect(backend.state().resolve("socket"))) {
      assertThat(fresh.call("daybook.status", null).path("health").asText()).isEqualTo("ready");
    }
  }

  @Test
  void whyTellsAWaitingJobThatTheBackendIsDown() throws Exception {
    backend.start();
    backend.daybook("submit", "--urgency", "hold", "true").result();
    Launched served = backend.daybook("why", "last");
    assertThat(served.exitCode()).isZero();
    assertThat(served.err()).isEmpty();

    backend.kill();

    Launched unserved = backend.daybook("why", "last");
    assertThat(unserved.exitCode()).isZero();
    assertThat(unserved.err()).contains("no backend answers");
  }
}
