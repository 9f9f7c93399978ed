package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static dev.daybook.statemachine.event.ClusterEventType.DOWN;
import static dev.daybook.statemachine.event.ClusterEventType.DRAIN;
import static dev.daybook.statemachine.event.ClusterEventType.GROW;
import static dev.daybook.statemachine.event.ClusterEventType.SHRINK;
import static dev.daybook.statemachine.event.ClusterEventType.UNDRAIN;
import static dev.daybook.statemachine.event.ClusterEventType.UP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.command.ChangeNodes;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeState;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResourceEventsTest {
  private final Cluster cluster = new Cluster(nodesOf(4, 4));

  @Test
  void aJobWaitsForADownNodeButFailsAtOnceWhenItIsShrunkAway() {
    cluster.nodes(DOWN, "3");
    JobId job = cluster.submit(nodes(4));
    JobId blocked = cluster.submit(nodes(4).depends("afterany", job));
    JobId smaller = cluster.submit(nodes(3).urgency(0));
    cluster.check(job).waits();

    cluster.nodes(SHRINK, "n3");

    cluster.check(job).failedWith("alloc", "room for 3 (1 removed by shrink)");
    cluster.check(blocked).failedWith("alloc", "asks for 4 nodes");
    cluster.check(smaller).waits();
    assertThatThrownBy(() -> cluster.submit(nodes(4))).hasMessageContaining("unsatisfiable");

    cluster.nodes(GROW, "3");
    cluster.check(cluster.submit(nodes(4))).runs();
  }

  @Test
  void excludedAndDownRanksGetNoJobs() {
    cluster.restart("[resource]\nexclude = \"0\"\n" + nodesOf(4, 4));
    cluster.nodes(DOWN, "3");

    cluster.check(cluster.submit(nodes(1))).runsOn("n1");
    cluster.check(cluster.submit(nodes(1))).runsOn("n2");
    JobId third = cluster.submit(nodes(1));
    cluster.check(third).waits();

    cluster.nodes(UP, "3");
    cluster.check(third).runsOn("n3");
  }

  @Test
  void aNodeDrainedUnderAJobEndsDrainedAndEmpty() {
    JobId job = cluster.submit(nodes(1));
    cluster.nodes(DRAIN, "n0");
    cluster.restart();
    cluster.check(job).runs();

    cluster.exit(job, 0);

    Node node = cluster.state().resources().node(0);
    assertThat(node.state()).isEqualTo(NodeState.DRAINED);
    assertThat(node.free()).isEqualTo(node.total());
    assertThat(cluster.state().resources().cluster().free().cores()).isEqualTo(12);
  }

  @Test
  void shrinkWinsOverDownInOneUpdate() {
    cluster.run(new ChangeNodes(Cluster.OWNER, Map.of(DOWN, "2-3", SHRINK, "3"), "", 0));

    assertThat(cluster.state().resources().ranksIn(NodeState.DOWN)).hasToString("2");
    assertThat(cluster.state().resources().ranksIn(NodeState.SHRUNK)).hasToString("3");
    assertThatThrownBy(() -> cluster.nodes(UP, "3")).hasMessageContaining("use resource grow");
  }

  @Test
  void aJobOnAShrunkNodeFailsAndFreesTheRest() {
    JobId job = cluster.submit(nodes(4));

    cluster.nodes(SHRINK, "2");

    cluster.check(job).failedWith("node-failure", "n2");
    cluster.check(cluster.submit(nodes(3))).runsOn("n[0-1,3]");
  }

  @Test
  void aResilientJobSurvivesLosingAnyNodeButItsFirst() {
    JobId job = cluster.submit(nodes(4).resilient());

    cluster.nodes(DOWN, "1");
    cluster.nodes(SHRINK, "3");
    cluster.restart();
    cluster.check(job).runs().logged(2, "exception");

    cluster.nodes(DOWN, "0");
    cluster.check(job).failedWith("node-failure", "n0");
  }

  @Test
  void statesAndAllocationsFollowTheHostNameWhenRanksChange() {
    JobId stays = cluster.submit(nodes(1));
    JobId losesItsNode = cluster.submit(nodes(1));
    cluster.nodes(DRAIN, "n2");
    cluster.nodes(SHRINK, "n3");

    cluster.restart("[[resource.config]]\nhosts = \"n3,new,n2,n0\"\ncores = \"0-3\"");

    assertThat(cluster.state().resources().nodes())
        .extracting(Node::state)
        .containsExactly(NodeState.SHRUNK, NodeState.UP, NodeState.DRAINED, NodeState.UP);
    cluster.check(losesItsNode).failedWith("node-failure", "n1");
    JobId next = cluster.submit(nodes(2));
    cluster.check(next).waits();
    cluster.exit(stays, 0);
    cluster.check(next).runsOn("new,n0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "9 | no node has rank 9",
        "0-2000000000 | no node has rank 4",
        "n9 | no node is named",
        "n[0-99999999999] | targets:",
        "'' | no node is named"
      })
  void wrongTargetsAreNamed(String targets, String message) {
    assertThatThrownBy(() -> cluster.nodes(DRAIN, targets)).hasMessageContaining(message);
  }

  @Test
  void drainingTwiceOrUndrainingAHealthyNodeIsRefusedAsInFlux() {
    cluster.nodes(DRAIN, "3");

    assertThatThrownBy(() -> cluster.nodes(DRAIN, "3")).hasMessage("rank 3 already drained");
    assertThatThrownBy(() -> cluster.nodes(UNDRAIN, "2-3")).hasMessage("rank 2 not drained");
  }
}
