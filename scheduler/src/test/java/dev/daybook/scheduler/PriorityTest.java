package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.cores;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static dev.daybook.statemachine.event.ClusterEventType.QUEUE_STOP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.port.UserDirectory;
import dev.daybook.scheduler.priority.ShareTree;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.Usage;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PriorityTest {
  private static final String MULTIFACTOR =
      "[priority]\ntype = \"multifactor\"\nperiod = \"60s\"\nmax-age = \"1000s\"\nhalf-life = \"1h\"\n";
  private static final String TWO_BANKS =
      "[priority.banks]\nheavy.users = { 1 = 1 }\nlight.users = { 2 = 1 }\n";

  @Test
  void fairShareGivesSlurmsDocumentedFactors() {
    ShareTree tree =
        new ShareTree(
            Cluster.config(
                    """
        [priority.banks]
        B = { parent = "A", shares = 30, users = { 1 = 1 } }
        A = { shares = 40 }
        C = { parent = "A", shares = 10, users = { 2 = 1, 3 = 1 } }
        D = { shares = 60 }
        E = { parent = "D", shares = 25, users = { 4 = 1 } }
        F = { parent = "D", shares = 35, users = { 5 = 1 } }
        """)
                .priority(),
            UserDirectory.NUMERIC);
    Map<Usage.Payer, Double> usage =
        Map.of(
            new Usage.Payer("B", 1),
            0.2,
            new Usage.Payer("C", 2),
            0.25,
            new Usage.Payer("E", 4),
            0.25,
            new Usage.Payer("", 99),
            0.3);

    double[] factors =
        tree.standings(usage).stream()
            .filter(standing -> standing.userid() != null)
            .mapToDouble(ShareTree.Standing::factor)
            .toArray();

    assertThat(factors)
        .containsExactly(new double[] {0.408479, 0.022097, 0.125, 0.5, 0.749154}, within(5e-7));
  }

  @Test
  void theLighterBankGoesFirstHoweverMuchTheOtherHasUsed() {
    Cluster cluster = new Cluster(MULTIFACTOR.replace("1h", "inf") + TWO_BANKS + nodesOf(1, 1000));
    cluster.submit(nodes(1).by(1).simulated(3_000_000));
    cluster.advance(3_000_000);
    cluster.submit(nodes(1).by(2).simulated(1000));
    JobId heavy = cluster.submit(nodes(1).by(1));
    JobId light = cluster.submit(nodes(1).by(2));

    cluster.advance(1000);

    assertThat(usage(cluster)).containsExactly(3e9, 1e6);
    cluster.check(light).runs();
    cluster.check(heavy).waits();
  }

  @Test
  void usageHalvesEachHalfLifeAndOutlastsItsJobsAndRestarts() {
    Cluster cluster =
        new Cluster(MULTIFACTOR + "[job-manager]\ninactive-num-limit = 0\n" + nodesOf(1, 4));
    cluster.submit(cores(4).simulated(3600));
    cluster.advance(3600);
    double atItsEnd = 4 * 3600 * 0.5 / Math.log(2);
    assertThat(usage(cluster)[0]).isCloseTo(atItsEnd, within(1e-6));

    cluster.advance(7200);
    cluster.restart();

    assertThat(usage(cluster)[0]).isCloseTo(atItsEnd / 4, within(1e-6));
  }

  @Test
  void aPriorityIsTheWeightedSumOfItsFactors() {
    Cluster cluster =
        new Cluster(
            MULTIFACTOR
                + "weights = { age = 1000, fairshare = 100, size = 80, queue = 10, urgency = 30 }\n[queues.q]\npriority-factor = 0.5\n"
                + nodesOf(2, 4));
    cluster.queues(QUEUE_STOP);
    JobId job = cluster.submit(cores(2).urgency(15));

    cluster.advance(120);

    assertThat(cluster.job(job).priority()).hasValue(120 + 100 + 20 + 5 + 15);
  }

  @Test
  void recalculationReordersTheQueueAndJournalsOnlyChanges() {
    Cluster cluster =
        new Cluster(MULTIFACTOR + "weights = { age = 0 }\n" + TWO_BANKS + nodesOf(1, 1));
    JobId running = cluster.submit(cores(1).by(1));
    JobId first = cluster.submit(cores(1).by(1));
    JobId second = cluster.submit(cores(1).by(2));
    JobId held = cluster.submit(cores(1).by(1).urgency(0));
    cluster.advance(60);
    long journaled = cluster.log.lastSeq();

    cluster.advance(600);
    assertThat(cluster.log.lastSeq()).isEqualTo(journaled);
    cluster.exit(running, 0);

    cluster.check(second).runs();
    cluster.check(first).waits().logged("submit validate depend priority");
    assertThat(cluster.job(held).priority()).hasValue(0);
  }

  @Test
  void aJobIsChargedToItsUsersBankAndNoOther() {
    Cluster cluster = new Cluster(MULTIFACTOR + TWO_BANKS + nodesOf(1, 4));

    assertThat(cluster.job(cluster.submit(cores(1).by(1))).jobspec().bank()).isEqualTo("heavy");
    assertThat(cluster.job(cluster.submit(cores(1).by(2))).jobspec().bank()).isEqualTo("light");
    assertThatThrownBy(() -> cluster.submit(cores(1).by(1).with("bank", "light")))
        .hasMessageContaining("your banks are heavy");
  }

  @Test
  void whileThePluginIsDownJobsWaitInPriorityAndRunningOnesStillCount() {
    Cluster cluster =
        new Cluster(
            "[priority]\ntype = \"command\"\ncommand = [\"site\"]\n[policy]\nlimits.per-user.running-jobs = 1\n"
                + nodesOf(1, 4));
    JobId expedited = cluster.submit(cores(1).urgency(31));
    JobId job = cluster.submit(cores(1));
    cluster.report(new Report.Priority(job, 500));
    cluster.report(new Report.Priority(job, 700));
    cluster.check(job).waits().logged(1, "priority");
    assertThat(cluster.job(job).priority()).hasValue(700);

    cluster.restart();
    cluster.advance(3600);
    cluster.check(expedited).runs();
    cluster.check(job).isAt(JobState.PRIORITY);
    assertThat(cluster.job(job).priority()).isEmpty();
    assertThat(cluster.plugins.priorityRequests).containsExactly(job);

    cluster.report(new Report.Priority(job, 1));
    cluster.check(job).waits();
  }

  private static double[] usage(Cluster cluster) {
    return cluster.state().usage(cluster.clock.wall()).values().stream()
        .mapToDouble(Double::doubleValue)
        .toArray();
  }
}
