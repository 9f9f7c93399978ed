package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.cores;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static dev.daybook.scheduler.fake.Spec.slots;
import static dev.daybook.statemachine.job.JobResult.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.daybook.scheduler.command.Resume;
import dev.daybook.scheduler.command.Suspend;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.FakeClock;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.state.Usage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PreemptionTest {
  private static String config(String mode, int nodes, int cores) {
    return nodesOf(nodes, cores)
        + """
        memory = "8G"
        gpus = "0"
        [policy.jobspec.defaults.system]
        queue = "low"
        [queues.high]
        tier = 10
        [queues.low]
        preempt-mode = "%s"
        """
            .formatted(mode);
  }

  @Test
  void aSuspendedJobsCoresAreLentOnlyUntilItCouldResume() {
    Cluster cluster = new Cluster(config("suspend", 1, 4));
    JobId low = cluster.submit(cores(4).limit(300));
    cluster.advance(50);
    JobId high = cluster.submit(cores(2).queue("high").limit(100).simulated(100));
    JobId tooLong = cluster.submit(cores(1).limit(200).simulated(200));
    JobId brief = cluster.submit(cores(1).limit(50).simulated(50));
    cluster.check(high).runs();
    cluster.check(brief).runs();
    cluster.check(tooLong).waits();
    assertThat(cluster.executor.isStopped(low)).isTrue();

    cluster.advance(100);

    cluster.check(low).runs().has("rank0/core[0-3]").logged(1, "suspend").logged(1, "resume");
    assertThat(cluster.executor.isStopped(low)).isFalse();
    assertThat(cluster.job(low).expiration()).isEqualTo(FakeClock.at(400));
    assertThat(cluster.state().usage(FakeClock.at(150)).get(new Usage.Payer("", 0)))
        .isCloseTo(4 * 50 + 2 * 100 + 50, within(0.1));
  }

  @Test
  void aLongJobGetsOtherCoresThanASuspendedJobsOwn() {
    Cluster cluster = new Cluster(config("suspend", 1, 6));
    JobId keeps = cluster.submit(cores(2).queue("high"));
    JobId low = cluster.submit(cores(3));
    JobId other = cluster.submit(cores(1).queue("high"));
    JobId high = cluster.submit(cores(1).queue("high").limit(100));
    cluster.exit(other, 0);

    cluster.check(cluster.submit(cores(1))).has("rank0/core5");
    cluster.exit(high, 0);
    assertThat(cluster.job(low).isSuspended()).isFalse();
    cluster.check(keeps).runs();
  }

  @Test
  void aSuspendedJobsMemoryStaysChargedThroughARestart() {
    Cluster cluster = new Cluster(config("suspend", 1, 4));
    JobId low = cluster.submit(slots(1, 4).gigabytes(4).gpus(1));
    JobId high = cluster.submit(slots(1, 4).gigabytes(4).queue("high"));
    cluster.restart();
    Node node = cluster.state().resources().node(0);
    assertThat(node.free()).isEqualTo(Capacity.NONE);

    cluster.exit(high, 0);
    assertThat(node.free()).isEqualTo(new Capacity(0, 0, 4L << 30));
    cluster.exit(low, 0);

    assertThat(node.free()).isEqualTo(node.total());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLargeMemoryJobPreemptsOnlyIfSwapIsAssumed(boolean swap) {
    Cluster cluster =
        new Cluster("[scheduler]\nassume-swap = " + swap + "\n" + config("suspend", 1, 4));
    JobId low = cluster.submit(cores(1).gigabytes(6));
    JobId high = cluster.submit(cores(1).gigabytes(6).queue("high"));

    assertThat(cluster.job(low).isSuspended())
        .as("its cores are free, but not its memory")
        .isEqualTo(swap);
    cluster.check(high).isAt(swap ? JobState.RUN : JobState.SCHED);
    cluster.cancel(high);
    assertThat(cluster.job(low).isSuspended()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "preempt-reorder-count = 0", "preempt-strict-order = true"})
  void onlyTheVictimsThatAreNeededGo(String setting) {
    Cluster cluster = new Cluster("[scheduler]\n" + setting + "\n" + config("cancel", 14, 1));
    JobId two = cluster.submit(nodes(2).urgency(1));
    JobId four = cluster.submit(nodes(4).urgency(2));
    JobId eight = cluster.submit(nodes(8).urgency(3));

    cluster.check(cluster.submit(nodes(8).queue("high"))).runs();

    cluster.check(eight).failedWith("preempt", "preempted by");
    cluster.check(two).runs();
    cluster.check(four).runs();
  }

  @Test
  void aRequeuedJobKeepsItsAgeAndItsDependents() {
    Cluster cluster = new Cluster(config("requeue", 1, 1));
    JobId low = cluster.submit(cores(1));
    JobId dependent = cluster.submit(cores(1).depends("afterok", low));
    JobId younger = cluster.submit(cores(1));
    cluster.advance(10);
    JobId high = cluster.submit(cores(1).queue("high"));
    JobId again = cluster.job(low).successor();
    cluster.check(low).failedWith("preempt", "requeued as " + again);
    JobId late = cluster.submit(cores(1).depends("afterok", low));
    cluster.restart();

    cluster.exit(high, 0);
    cluster.check(again).runs();
    cluster.check(younger).waits();
    assertThat(cluster.job(again).firstSubmitted()).isEqualTo(FakeClock.START);
    assertThat(cluster.job(late).openDependencies()).containsExactly("after-success=" + again);

    cluster.exit(again, 0);
    cluster.check(dependent).runs();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCheckpointIsASignalThenTheGraceTimeThenARequeue(boolean exitsEarly) {
    Cluster cluster = new Cluster(config("checkpoint", 1, 1) + "grace-time = \"30s\"\n");
    JobId low = cluster.submit(cores(1));
    JobId high = cluster.submit(cores(1).queue("high"));
    assertThat(cluster.executor.signals()).containsExactly(low + ":10");
    cluster.advance(29);
    cluster.check(high).waits().isExpectedAt(30);

    if (exitsEarly) {
      cluster.exit(low, 0);
    } else {
      cluster.advance(1);
    }

    cluster.check(high).runs();
    cluster.check(cluster.job(low).successor()).waits();
  }

  @Test
  void aVictimThatCannotBeSuspendedIsRequeuedBeforeThePreemptorStarts() {
    Cluster cluster = new Cluster(config("suspend", 1, 1));
    JobId low = cluster.submit(cores(1));
    cluster.executor.ignoreSignals(low);
    JobId high = cluster.submit(cores(1).queue("high"));
    cluster.advance(10);
    cluster.check(low).isAt(JobState.CLEANUP).logged(2, "exception").logged(1, "requeue");
    cluster.check(high).waits();

    cluster.advance(50);
    assertThat(cluster.job(high).refusal().reason()).isEqualTo("its victims did not give way");
    cluster.exit(low, 1);
    cluster.advance(1);

    cluster.check(high).runs();
  }

  @Test
  void aJobPastItsPreemptibleAfterIsDisplacedAndTheEstimateSaysWhen() {
    Cluster cluster = new Cluster(config("off", 2, 1));
    JobId never = cluster.submit(nodes(1).limit(1000));
    JobId offers = cluster.submit(nodes(1).limit(1000).with("preemptible-after", Json.parse("60")));
    JobId high = cluster.submit(nodes(1).queue("high"));
    cluster.check(high).isExpectedAt(60);

    cluster.advance(60);

    cluster.check(high).startedAt(60);
    cluster.check(offers).failedWith("preempt", high.toString());
    cluster.check(never).runs();
  }

  @Test
  void anEstimateCountsOnTheJobsThatCouldBePreempted() {
    Cluster cluster = new Cluster(config("requeue", 2, 1));
    cluster.submit(nodes(1).queue("high").limit(100));
    JobId low = cluster.submit(nodes(1).limit(1000));

    cluster.check(cluster.submit(nodes(2).queue("high"))).isExpectedAt(100);
    cluster.check(low).runs();
  }

  @Test
  void aJobSuspendedByHandWaitsToBeResumedWithItsLimitPaused() {
    Cluster cluster = new Cluster(nodesOf(1, 1));
    JobId job = cluster.submit(nodes(1).limit(100).simulated(90));
    cluster.advance(40);
    cluster.run(new Suspend(Cluster.OWNER, job));
    JobId borrower = cluster.submit(nodes(1));
    cluster.advance(500);
    cluster.restart();
    cluster.run(new Resume(Cluster.OWNER, job));
    assertThat(cluster.job(job).isSuspended()).isTrue();

    cluster.exit(borrower, 0);
    cluster.advance(49);
    cluster.check(job).runs();
    cluster.advance(1);

    cluster.check(job).ended(COMPLETED);
  }

  @Test
  void aRequeuedJobThatNoLongerFitsItsQueueFails() {
    Cluster cluster = new Cluster(config("requeue", 2, 1));
    JobId low = cluster.submit(nodes(2));
    cluster.restart(config("requeue", 2, 1) + "hosts = \"n0\"\n");

    cluster.check(cluster.submit(nodes(1).queue("high"))).runs();

    cluster.check(cluster.job(low).successor()).failedWith("alloc", "");
  }
}
