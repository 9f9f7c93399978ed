package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.FakePlugins;
import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.JobResult;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReloadTest {
  private static final String TWO_NODES = nodesOf(2, 1);

  private final Cluster cluster = new Cluster(TWO_NODES);

  @Test
  void newNodesAndLimitsHoldAtOnceAndRunningJobsNoticeNothing() {
    JobId running = cluster.submit(nodes(2).limit(100));
    JobId pending = cluster.submit(nodes(1));
    cluster.advance(10);

    cluster.reload(nodesOf(3, 1) + "[policy.limits]\nduration = '1m'", false);

    cluster.check(pending).startedAt(10).runsOn("n2");
    cluster.check(running).logged("submit validate depend priority alloc start");
    assertThatThrownBy(() -> cluster.submit(nodes(1).limit(61)))
        .hasMessageContaining("limit of 1m");
    cluster.advance(90);
    cluster.check(running).ended(JobResult.TIMEOUT);
  }

  @Test
  void itIsJournaledEvenIfNothingChanged() {
    cluster.reload(TWO_NODES, false);

    assertThat(
            cluster
                .log
                .entries()
                .filter(
                    entry ->
                        entry instanceof Entry.OfCluster of
                            && of.event() instanceof ClusterEvent.Configure))
        .hasSize(2);
  }

  @Test
  void oneThatWouldFailJobsChangesNothingUnlessItIsForced() {
    JobId stays = cluster.submit(nodes(1));
    JobId running = cluster.submit(nodes(1));
    JobId pending = cluster.submit(nodes(2));
    long records = cluster.log.lastSeq();

    assertThatThrownBy(() -> cluster.reload(nodesOf(1, 1), false))
        .hasMessageContainingAll(
            "would fail 2 job(s)", running.f58Plain(), pending.f58Plain(), "--force");
    assertThat(cluster.log.lastSeq()).isEqualTo(records);

    cluster.reload(nodesOf(1, 1), true);
    cluster.check(stays).runs();
    cluster.check(running).failedWith("node-failure", "n1");
    cluster.check(pending).failedWith("alloc", "unsatisfiable");
  }

  @Test
  void aScriptThatHasBegunIsNeitherRunAgainNorForgotten() {
    cluster.reload(TWO_NODES + "[job-manager.prolog]\ncommand = ['p']", false);
    JobId id = cluster.submit(nodes(1));

    cluster.reload(TWO_NODES, false);

    assertThat(cluster.plugins.scripts).hasSize(1);
    assertThat(cluster.executor.hasLaunched(id)).isFalse();
    cluster.report(cluster.plugins.scripts.remove().exit(0));
    assertThat(cluster.executor.hasLaunched(id)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aJobThatEndsJustAsAnEpilogComesOrGoesIsFreed(boolean comes) {
    String withEpilog = TWO_NODES + "[job-manager.epilog]\ncommand = ['e']";
    cluster.reload(comes ? TWO_NODES : withEpilog, false);
    JobId id = cluster.submit(nodes(1));
    cluster.engine().report(new Report.Ended(id, OptionalInt.of(0)));
    // A full record of reports keeps the managers from their turn.
    for (int more = 0; more < Ledger.BATCH_EVENTS; more++) {
      cluster.engine().report(new Report.Acknowledged(new Report.Started(id), () -> {}));
    }
    cluster.engine().step();

    cluster.reload(comes ? withEpilog : TWO_NODES, false);

    assertThat(cluster.plugins.scripts).hasSize(comes ? 1 : 0);
    List.copyOf(cluster.plugins.scripts).forEach(script -> cluster.report(script.exit(0)));
    cluster.check(id).ended(JobResult.COMPLETED);
  }

  @Test
  void theOldHooksAnswerCountsForNothing() {
    String hooked = TWO_NODES + "[dispatch]\nhook = ['h']";
    cluster.reload(hooked, false);
    JobId id = cluster.submit(nodes(1));
    FakePlugins.HookCall old = cluster.plugins.hookCalls.remove();

    cluster.reload(hooked, false);
    cluster.report(old.accept());

    cluster.check(id).waits();
    cluster.report(cluster.plugins.hookCalls.remove().accept());
    cluster.check(id).runs();
  }

  @Test
  void aFullDiskRefusesIt() {
    cluster.log.setRoom(Log.Room.RESERVE);

    assertThatThrownBy(() -> cluster.reload(nodesOf(3, 1), false)).hasMessageContaining("disk");
    assertThat(cluster.state().resources().all().size()).isEqualTo(2);
  }
}
