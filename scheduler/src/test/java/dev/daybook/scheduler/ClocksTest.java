package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.FakeClock.at;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.query.JobAttributes;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Limits count elapsed time, dates are the wall clock's, and a job's end is when it ended. */
class ClocksTest {
  private static final Duration FAR = Duration.ofDays(400);

  private Cluster cluster = new Cluster(nodesOf(2, 1));

  private double shown(JobId id, String attribute) {
    return new JobAttributes(List.of(attribute))
        .describe(cluster.job(id))
        .path(attribute)
        .asDouble();
  }

  @Test
  void aStepOfTheClockAcrossARestartExpiresNothing() {
    JobId job = cluster.submit(nodes(1).limit(3600));

    cluster.clock.step(Duration.ofHours(2));
    cluster.crashFor(10);
    cluster.advance(3589);

    cluster.check(job).runs();
    assertThat(shown(job, "expiration")).isEqualTo(cluster.clock.wall().seconds() + 1);
    cluster.advance(1);
    cluster.check(job).ended(JobResult.TIMEOUT);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneStartWithAWrongClockPurgesNothingAndMisdatesNoLaterJob(boolean rebooted) {
    JobId earlier = cluster.submit(nodes(1));
    cluster.exit(earlier, 0);
    cluster.advance(1);
    cluster.clock.step(FAR);
    if (rebooted) {
      cluster.clock.reboot();
    }
    cluster.restart();
    cluster.advance(59);

    cluster.clock.step(FAR.negated());
    cluster.restart();
    cluster.advance(86_400);
    JobId later = cluster.submit(nodes(1));

    assertThat(shown(earlier, "t_inactive")).isEqualTo(at(0).seconds());
    assertThat(shown(later, "t_submit")).isEqualTo(at(86_460).seconds());
    assertThat(cluster.job(later).datedEventlog())
        .extracting(Job.Logged::time)
        .containsOnly(at(86_460));
    assertThat(cluster.job(later).datedResources().start()).isEqualTo(at(86_460));
    cluster.advance(6 * 86_400);
    assertThat(cluster.state().jobs().find(earlier)).as("after its seven days").isNull();
  }

  @Test
  void aSmallStepLeavesNoEventDatedBeforeItsRequest() {
    cluster.clock.step(Duration.ofMillis(200));

    JobId job = cluster.submit(nodes(1));

    assertThat(shown(job, "t_submit")).isEqualTo(cluster.clock.wall().seconds());
  }

  @Test
  void anEventKeepsTheDateThatItWasPublishedWith() {
    JobId job = cluster.submit(nodes(1));
    cluster.advance(100);
    cluster.clock.step(Duration.ofHours(-1));
    cluster.exit(job, 0);

    List<Job.Logged> eventlog = cluster.job(job).datedEventlog();
    assertThat(eventlog.get(0).time()).isEqualTo(at(0));
    assertThat(eventlog.get(eventlog.size() - 1).time()).isEqualTo(at(100 - 3600));
    assertThat(shown(job, "t_cleanup") - shown(job, "t_run")).isEqualTo(100);
  }

  @Test
  void aJobThatEndsInAnOutageIsRecordedAndChargedUpToItsTrueEnd() {
    cluster = new Cluster(nodesOf(2, 1) + "[priority]\nhalf-life = '0s'");
    JobId real = cluster.submit(nodes(1).limit(30));
    JobId simulated = cluster.submit(nodes(1).simulated(5));
    cluster.executor.exit(real, 0, at(8));

    cluster.crashFor(60);

    cluster.check(real).ended(JobResult.COMPLETED);
    assertThat(shown(real, "t_cleanup")).isEqualTo(at(8).seconds());
    assertThat(shown(simulated, "t_cleanup")).isEqualTo(at(5).seconds());
    assertThat(cluster.state().usage(at(60)).values()).containsExactly(13.0);
  }

  @Test
  void aJobThatEndsInTimeWhileTheBackendIsStalledCompletes() {
    JobId job = cluster.submit(nodes(1).limit(4));
    JobId next = cluster.submit(nodes(1).depends("afterok", job));
    cluster.clock.advance(Duration.ofSeconds(5));
    cluster.executor.exit(job, 0, at(2));

    // The engine wakes before the executor has had its turn.
    cluster.engine().step();
    cluster.settle();

    cluster.check(job).ended(JobResult.COMPLETED);
    cluster.check(next).runs();
  }

  @Test
  void theLimitBeginsAfterTheProlog() {
    cluster = new Cluster(nodesOf(1, 1) + "[job-manager.prolog]\ncommand = ['p']");
    JobId job = cluster.submit(nodes(1).limit(6));
    cluster.advance(8);
    cluster.report(cluster.plugins.scripts.removeLast().exit(0));

    cluster.advance(5);
    cluster.check(job).runs();
    cluster.advance(1);
    cluster.check(job).ended(JobResult.TIMEOUT);
  }
}
