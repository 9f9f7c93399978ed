package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.command.SignalHousekeeping;
import dev.daybook.scheduler.command.Suspend;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.FakePlugins;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.resource.NodeState;
import org.junit.jupiter.api.Test;

class HousekeepingTest {
  private static final String SITE =
      nodesOf(3, 1) + "[job-manager.housekeeping]\ncommand = ['h']\n";

  @Test
  void aJobEndsAtOnceAndItsNodesWaitForTheSlowest() {
    Cluster cluster = new Cluster(SITE);
    JobId first = finishedJob(cluster);
    JobId next = cluster.submit(nodes(1));
    cluster.check(first).ended(JobResult.COMPLETED);

    finish(cluster, first, "0-1");
    cluster.advance(3600);
    cluster.check(next).waits();

    cluster.report(new Report.Housekept(first, IdSet.of(2), "exited with code 1"));
    cluster.check(next).runs();
    assertThat(cluster.state().housekeeping()).isEmpty();
    assertThat(cluster.state().resources().ranksIn(NodeState.UP)).isEqualTo(IdSet.range(0, 2));
  }

  @Test
  void releaseAfterCountsFromTheFirstNodeThatFinishes() {
    Cluster cluster = new Cluster(SITE + "release-after = '30s'");
    JobId first = finishedJob(cluster);
    JobId second = cluster.submit(nodes(1));
    JobId third = cluster.submit(nodes(1));
    cluster.advance(100);

    finish(cluster, first, "2");
    cluster.advance(40);
    cluster.check(second).startedAt(130).runsOn("n2");
    cluster.check(third).waits();

    finish(cluster, first, "1");
    cluster.check(third).startedAt(140).runsOn("n1");
  }

  @Test
  void aRestartAsksOnlyAboutTheRanksThatHaveNotFinished() {
    Cluster cluster = new Cluster(SITE);
    JobId first = finishedJob(cluster);
    finish(cluster, first, "1");

    cluster.restart();

    assertThat(cluster.plugins.housekeeping)
        .containsExactly(new FakePlugins.HousekeepingRun(first, IdSet.parse("0,2")));
    JobId next = cluster.submit(nodes(1));
    cluster.check(next).waits();
    finish(cluster, first, "0-2");
    cluster.check(next).runs();
  }

  @Test
  void onlyTheOwnerSignalsItAndOnlyWhereItRuns() {
    Cluster cluster = new Cluster(SITE);
    JobId first = finishedJob(cluster);
    finish(cluster, first, "1");

    assertThatThrownBy(
            () -> cluster.run(new SignalHousekeeping(new Caller(7, false), null, null, 9)))
        .hasMessageContaining("owner");
    cluster.run(new SignalHousekeeping(Cluster.OWNER, first, IdSet.range(1, 2), 9));

    assertThat(cluster.plugins.signalled)
        .containsExactly(new FakePlugins.HousekeepingRun(first, IdSet.of(2)));
  }

  @Test
  void aJobIsPurgedOnlyAfterIt() {
    Cluster cluster = new Cluster(SITE + "[job-manager]\ninactive-num-limit = 0");
    JobId first = finishedJob(cluster);
    cluster.advance(3600);
    assertThat(cluster.state().jobs().find(first)).isNotNull();

    finish(cluster, first, "0-2");
    cluster.advance(3600);

    assertThat(cluster.state().jobs().find(first)).isNull();
  }

  @Test
  void afterAJobThatEndedSuspendedItRunsWithoutTheCoresThatAnotherHasNow() {
    Cluster cluster = new Cluster(SITE);
    JobId victim = cluster.submit(nodes(3));
    cluster.run(new Suspend(Cluster.OWNER, victim));
    JobId other = cluster.submit(nodes(3));

    cluster.cancel(victim);

    cluster.check(other).runs();
    assertThat(cluster.plugins.housekeeping)
        .containsExactly(new FakePlugins.HousekeepingRun(victim, IdSet.range(0, 2)));
  }

  private static JobId finishedJob(Cluster cluster) {
    JobId id = cluster.submit(nodes(3));
    cluster.exit(id, 0);
    return id;
  }

  private static void finish(Cluster cluster, JobId id, String ranks) {
    cluster.report(new Report.Housekept(id, IdSet.parse(ranks), ""));
  }
}
