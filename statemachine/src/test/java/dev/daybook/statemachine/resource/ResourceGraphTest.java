package dev.daybook.statemachine.resource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEvent.Plain;
import dev.daybook.statemachine.event.Samples;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.job.IllegalEventException;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResourceGraphTest {
  private final State state = new State();
  private long lastId;

  ResourceGraphTest() {
    state.apply(Samples.TIME, Samples.define("n[0-5]"));
  }

  @Test
  void countsAgreeWithARecountThroughARandomWalk() {
    Random random = new Random(1);
    var changes =
        List.of(
            ClusterEventType.UP,
            ClusterEventType.DOWN,
            ClusterEventType.DRAIN,
            ClusterEventType.UNDRAIN,
            ClusterEventType.SHRINK,
            ClusterEventType.GROW);
    for (int step = 0; step < 2000; step++) {
      Node node = graph().node(random.nextInt(6));
      int choice = random.nextInt(10);
      if (choice < 3) {
        change(changes.get(random.nextInt(6)), "" + node.rank());
      } else if (choice < 7 && node.free().cores() > 0) {
        run(
            node.isIdle() && random.nextBoolean(),
            Samples.share(node.rank(), "" + node.freeCores().first()));
      } else if (choice == 9) {
        state.apply(Samples.TIME, Samples.define("n[0-5]"));
      } else {
        List.copyOf(node.jobs()).stream().limit(1).forEach(this::end);
      }
      recount(graph().cluster(), graph().nodes());
      graph()
          .racks()
          .forEach(
              rack ->
                  recount(
                      rack,
                      graph().nodes().stream()
                          .filter(member -> member.traits().rack().equals(rack.name()))
                          .toList()));
      for (Node each : graph().nodes()) {
        boolean up = each.state() == NodeState.UP;
        assertThat(graph().ranksIn(NodeState.UP).contains(each.rank())).isEqualTo(up);
        assertThat(graph().vacancies().idle().get(each.rank())).isEqualTo(up && each.isIdle());
        assertThat(
                graph().vacancies().withFreeCores(3).stream()
                    .anyMatch(ranks -> ranks.get(each.rank())))
            .isEqualTo(up && freeOn(each).cores() >= 3);
      }
    }
  }

  @Test
  void statusesAndAllocationsFollowHostNamesIntoANewInventory() {
    JobId job = run(false, Samples.share(0, "0"));
    change(ClusterEventType.DRAIN, "1");
    change(ClusterEventType.SHRINK, "2");
    state.apply(Samples.TIME, Samples.define("n0"));
    state.apply(Samples.TIME, Samples.define("n2,n1,n0"));
    assertThat(graph().nodes())
        .map(Node::state)
        .containsExactly(NodeState.SHRUNK, NodeState.DRAINED, NodeState.UP);
    assertThat(graph().node(2).jobs()).containsExactly(job);
  }

  @Test
  void shrinkRemovesNodesAndEmptyRacksAndGrowBringsThemBack() {
    change(ClusterEventType.SHRINK, "0-2");
    assertThat(graph().nodes())
        .filteredOn(graph()::isInGraph)
        .map(Node::rank)
        .containsExactly(3, 4, 5);
    assertThat(graph().racks()).map(Subtree::name).containsExactly("r1", "r2");
    change(ClusterEventType.GROW, "0");
    assertThat(graph().isInGraph(graph().node(0))).isTrue();
    assertThat(graph().racks()).hasSize(3);
  }

  @Test
  void theExportHasWhatIsInTheGraphAndWhatJobsHoldOfIt() {
    JobId job = run(false, Samples.share(3, "1-2"));
    change(ClusterEventType.SHRINK, "0-2,4-5");

    GraphExport export = new GraphExport(graph());

    JsonNode json = export.toJson().path("graph");
    assertThat(json.path("nodes").findValuesAsText("label"))
        .containsExactly("cluster", "r1", "n3", "cores", "gpus", "memory");
    assertThat(json.path("edges").findValuesAsText("source"))
        .containsExactly("0", "1", "2", "2", "2");
    assertThat(json.at("/nodes/2/metadata/jobs")).containsExactly(job.toJson());
    assertThat(export.toDot())
        .contains(
            "  1 [label=\"r1\\n2 of 4 cores free\"];",
            "  3 [label=\"cores 0-3\\nallocated 1-2\"];",
            "  2 -> 3;");
  }

  @Test
  void resourcesThatNameRemovedNodesCanBeFreed() {
    JobId job = run(false, Samples.share(0, "0"), Samples.share(1, "0"), Samples.share(5, "0"));
    change(ClusterEventType.SHRINK, "1");
    state.apply(Samples.TIME, Samples.define("n[0-1]"));
    end(job);
    change(ClusterEventType.GROW, "1");
    assertThat(graph().cluster().free()).isEqualTo(new Capacity(8, 2, 200));
  }

  @Test
  void aCoreIsNeverGivenTwiceAndTheRefusalChangesNothing() {
    run(false, Samples.share(1, "0-1"));
    assertThatThrownBy(() -> run(false, Samples.share(0, "0"), Samples.share(1, "1")))
        .isInstanceOf(IllegalEventException.class);
    assertThat(state.job(new JobId(lastId)).state()).isEqualTo(JobState.SCHED);
    assertThat(graph().cluster().free().cores()).isEqualTo(22);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anExclusiveJobSharesItsNodeWithNobody(boolean comesFirst) {
    run(comesFirst, Samples.share(0, "0"));
    assertThatThrownBy(() -> run(!comesFirst, Samples.share(0, "1")))
        .isInstanceOf(IllegalEventException.class);
  }

  private void recount(Subtree subtree, List<Node> members) {
    List<Node> present = members.stream().filter(graph()::isInGraph).toList();
    List<Node> up = present.stream().filter(node -> node.state() == NodeState.UP).toList();
    assertThat(subtree.nodes()).isEqualTo(present.size());
    assertThat(subtree.total()).isEqualTo(new Capacity(4, 1, 100).times(present.size()));
    assertThat(subtree.free())
        .isEqualTo(up.stream().map(this::freeOn).reduce(Capacity.NONE, Capacity::plus));
    assertThat(subtree.idleNodes())
        .isEqualTo(up.stream().filter(node -> freeOn(node).cores() == 4).count());
  }

  /** Worked out from the jobs, each of which holds one core in the walk. */
  private Capacity freeOn(Node node) {
    List<Job> holders =
        state.holders().filter(job -> job.resources().ranks().contains(node.rank())).toList();
    return holders.stream().anyMatch(job -> job.jobspec().request().exclusive())
        ? Capacity.NONE
        : new Capacity(4, 1, 100).minus(new Capacity(1, 0, 10).times(holders.size()));
  }

  private JobId run(boolean exclusive, ResourceSet.Share... shares) {
    JobId id = new JobId(++lastId);
    apply(
        id,
        Samples.submit(exclusive),
        Plain.VALIDATE,
        Plain.DEPEND,
        new JobEvent.Priority(1),
        Samples.alloc(shares));
    return id;
  }

  private void end(JobId id) {
    apply(id, new JobEvent.Finish(0), Plain.FREE, Plain.CLEAN);
  }

  private void apply(JobId id, JobEvent... events) {
    for (JobEvent event : events) {
      state.apply(Samples.TIME, id, event);
    }
  }

  private void change(ClusterEventType type, String ranks) {
    state.apply(Samples.TIME, new ClusterEvent.NodeChange(type, IdSet.parse(ranks), "", "", 0, 0));
  }

  private ResourceGraph graph() {
    return state.resources();
  }
}
