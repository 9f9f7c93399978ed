package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.cores;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static dev.daybook.statemachine.event.ClusterEventType.DOWN;
import static dev.daybook.statemachine.job.JobResult.CANCELED;
import static dev.daybook.statemachine.job.JobResult.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.scheduler.command.Update;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.FakeClock;
import dev.daybook.scheduler.fake.FakePlugins;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.query.JobAttributes;
import dev.daybook.statemachine.resource.NodeState;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DispatchTest {
  private static final String HOOK = "[dispatch]\nhook = [\"budget\"]\nmax-backoff = \"4s\"\n";
  private static final String SCRIPTS =
      "[job-manager]\nprolog = { command = [\"p\"], timeout = \"1m\" }\nepilog.command = [\"e\"]\n";

  @ParameterizedTest
  @CsvSource({"1, 1", "3, 3", "4096, 8"})
  void callsAreInFlightUpToTheWindow(int window, int inFlight) {
    Cluster cluster = new Cluster(HOOK + "window = " + window + "\n" + nodesOf(1, 8));
    IntStream.range(0, 10).forEach(i -> cluster.submit(cores(1)));
    assertThat(cluster.plugins.hookCalls).hasSize(inFlight);
    assertThat(cluster.executor.running()).isEmpty();

    while (!cluster.plugins.hookCalls.isEmpty()) {
      cluster.report(cluster.plugins.hookCalls.removeLast().accept());
    }

    assertThat(cluster.executor.running()).hasSize(8);
  }

  @Test
  void aRefusedJobGivesItsResourcesBackAtOnceAndBacksOffUpToTheCap() {
    Cluster cluster = new Cluster(HOOK + nodesOf(1, 1));
    JobId refused = cluster.submit(cores(1));
    JobId next = cluster.submit(cores(1));
    cluster.report(cluster.plugins.hookCalls.remove().refuse("over budget"));
    cluster.report(cluster.plugins.hookCalls.remove().accept());
    cluster.exit(next, 0);

    for (int wait : List.of(1, 2, 4, 4)) {
      cluster.advance(wait - 1);
      assertThat(cluster.plugins.hookCalls).isEmpty();
      cluster.advance(1);
      cluster.report(cluster.plugins.hookCalls.remove().refuse("over budget"));
    }

    cluster.check(refused).waits().logged(5, "dispatch-reject");
    assertThat(cluster.job(refused).isHeld()).isFalse();
    assertThat(
            new JobAttributes(List.of("annotations"))
                .describe(cluster.job(refused))
                .at("/annotations/sched/reason_pending")
                .asText())
        .isEqualTo("over budget");
    assertThat(cluster.state().usage(cluster.clock.wall()).values()).containsExactly(0.0);
  }

  @Test
  void aRefusedArrayIsProbedOneJobAtATime() {
    Cluster cluster = new Cluster(HOOK + nodesOf(1, 4));
    IntStream.range(0, 20)
        .forEach(
            i ->
                cluster.submit(
                    cores(1).with("array", Json.object().put("id", "a").put("index", i))));
    List.copyOf(cluster.plugins.hookCalls)
        .forEach(call -> cluster.report(cluster.plugins.hookCalls.remove().refuse("no")));
    assertThat(cluster.plugins.hookCalls).isEmpty();
    JobId outsider = cluster.submit(cores(1));
    cluster.report(cluster.plugins.hookCalls.remove().accept());
    cluster.check(outsider).runs();

    cluster.advance(1);
    assertThat(cluster.plugins.hookCalls).hasSize(1);
    cluster.report(cluster.plugins.hookCalls.remove().refuse("no"));
    cluster.advance(1);
    assertThat(cluster.plugins.hookCalls).isEmpty();
    cluster.advance(1);
    cluster.report(cluster.plugins.hookCalls.remove().accept());

    assertThat(cluster.plugins.hookCalls).hasSize(2);
  }

  @Test
  void nobodyIsPreemptedForAJobThatIsRefused() {
    Cluster cluster =
        new Cluster(
            HOOK + "[queues]\nlow.preempt-mode = \"cancel\"\nhigh.tier = 1\n" + nodesOf(1, 1));
    JobId low = cluster.submit(cores(1).queue("low"));
    cluster.report(cluster.plugins.hookCalls.remove().accept());
    JobId high = cluster.submit(cores(1).queue("high"));

    cluster.report(cluster.plugins.hookCalls.remove().refuse("no"));
    cluster.check(low).runs().logged(0, "preempt");

    cluster.advance(1);
    cluster.report(cluster.plugins.hookCalls.remove().accept());
    cluster.check(high).runs();
  }

  @Test
  void anAnswerAboutAHoldThatIsVoidStartsNothing() {
    Cluster cluster = new Cluster(HOOK + nodesOf(3, 1));
    JobId cancelled = cluster.submit(nodes(1));
    JobId updated = cluster.submit(nodes(1));
    JobId losesItsNode = cluster.submit(nodes(1));
    List<FakePlugins.HookCall> stale = List.copyOf(cluster.plugins.hookCalls);
    cluster.plugins.hookCalls.clear();
    cluster.cancel(cancelled);
    cluster.run(
        new Update(Cluster.OWNER, updated, Json.object().put("attributes.system.duration", 60)));
    cluster.nodes(DOWN, "2");
    assertThat(cluster.plugins.hookCalls).as("a job has one call outstanding").isEmpty();

    stale.forEach(call -> cluster.report(call.accept()));
    stale.forEach(call -> cluster.report(call.accept()));
    assertThat(cluster.executor.running()).isEmpty();
    List.copyOf(cluster.plugins.hookCalls).forEach(call -> cluster.report(call.accept()));

    cluster.check(cancelled).ended(CANCELED).logged(0, "alloc");
    assertThat(cluster.job(updated).expiration()).isEqualTo(FakeClock.at(60));
    cluster.check(losesItsNode).runsOn("n1");
  }

  @Test
  void aKillDuringAHookAPrologAndAnEpilogLosesNoneOfThem() {
    Cluster cluster = new Cluster(HOOK + SCRIPTS + nodesOf(1, 1));
    JobId job = cluster.submit(cores(1));
    cluster.restart();
    cluster.report(cluster.plugins.hookCalls.remove().accept());
    cluster.restart();
    assertThat(cluster.executor.running()).isEmpty();
    cluster.report(cluster.plugins.scripts.remove().exit(0));
    cluster.exit(job, 0);
    cluster.restart();
    cluster.check(job).isAt(JobState.CLEANUP);

    cluster.report(cluster.plugins.scripts.remove().exit(0));

    cluster
        .check(job)
        .ended(COMPLETED)
        .logged(
            "submit validate depend priority flux-restart priority alloc prolog-start prolog-finish start finish release epilog-start epilog-finish free clean");
  }

  @Test
  void aPrologThatTimesOutFailsItsJobAndDrainsItsNodes() {
    Cluster cluster = new Cluster(SCRIPTS + nodesOf(3, 1));
    JobId job = cluster.submit(nodes(2));
    cluster.advance(60);
    assertThat(cluster.plugins.killed).containsExactly(cluster.plugins.scripts.element());

    cluster.report(cluster.plugins.scripts.remove().exit(143));
    cluster.report(cluster.plugins.scripts.remove().exit(0));

    cluster.check(job).failedWith("prolog", "timed out").logged(0, "start");
    assertThat(cluster.state().resources().ranksIn(NodeState.DRAINED)).hasToString("0-1");
  }

  @Test
  void aFailedEpilogDrainsTheNodesBeforeAnotherJobCanHaveThem() {
    Cluster cluster = new Cluster(SCRIPTS + nodesOf(1, 1));
    JobId job = cluster.submit(nodes(1).simulated(1));
    JobId next = cluster.submit(nodes(1));
    cluster.report(cluster.plugins.scripts.remove().exit(0));
    cluster.advance(1);

    cluster.report(cluster.plugins.scripts.remove().exit(3));

    cluster.check(job).ended(COMPLETED);
    cluster.check(next).waits();
    assertThat(cluster.state().resources().node(0).status().drained().reason())
        .isEqualTo("epilog failed for job " + job.f58Plain());
  }

  @Test
  void aPrologAddedAtARestartDoesNotRunUnderAJobThatWasLaunchedWithoutOne() {
    Cluster cluster = new Cluster(nodesOf(1, 1));
    cluster.engine().execute(cores(1).toCommand(), new CompletableFuture<>());
    cluster.engine().step();
    cluster.engine().committed(cluster.log.syncTo(cluster.log.lastSeq()));

    cluster.restart(SCRIPTS + nodesOf(1, 1));

    cluster
        .check(cluster.executor.running().get(0))
        .logged("submit validate depend priority alloc start");
  }
}
