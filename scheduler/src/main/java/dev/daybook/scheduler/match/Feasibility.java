package dev.daybook.scheduler.match;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.jobspec.Request;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.resource.ResourceGraph;
import dev.daybook.statemachine.state.StateView;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Measures requests against the nodes in the graph, whether or not they are up. It works on classes
 * of like nodes and remembers its answers, so a submission never visits the nodes.
 */
public final class Feasibility implements Manager {
  private static final int MAX_REMEMBERED = 4096;

  /** What a job's fit depends on. */
  public record Question(Request request, String queue) {
    public Question(Job job) {
      this(job.jobspec().request(), job.queue());
    }

    // Written out, since every job is asked about several times and a record's own are slow.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Question that
          && request.equals(that.request)
          && queue.equals(that.queue);
    }

    @Override
    public int hashCode() {
      return 31 * request.hashCode() + queue.hashCode();
    }
  }

  private record NodeClass(Node sample, IdSet ranks) {}

  private final Supplier<ResourceGraph> resources;
  private final Config config;
  private final Map<Question, Fit> answers = new HashMap<>();
  private final Map<Demand, Boolean> fitsOnUp = new HashMap<>();
  private List<NodeClass> classes;

  public Feasibility(StateView state, Config config) {
    this(state::resources, config);
  }

  public Feasibility(Supplier<ResourceGraph> resources, Config config) {
    this.resources = resources;
    this.config = config;
    this.classes = classify(resources.get());
  }

  @Override
  public void onCluster(ClusterEvent event) {
    fitsOnUp.clear();
    if (changesTheGraph(event)) {
      classes = classify(resources.get());
      answers.clear();
    }
  }

  public static boolean changesTheGraph(ClusterEvent event) {
    return switch (event.type()) {
      case SHRINK, GROW, RESOURCE_DEFINE, PROPERTY_ADD, PROPERTY_REMOVE -> true;
      default -> false;
    };
  }

  public Fit of(Question question) {
    if (answers.size() >= MAX_REMEMBERED) {
      fitsOnUp.clear();
      answers.clear();
    }
    Fit known = answers.get(question);
    return known != null ? known : answers.computeIfAbsent(question, this::answer);
  }

  /** Whether waiting for other jobs is enough, or it must also wait for drained or down nodes. */
  public boolean fitsOnNodesThatAreUp(Demand demand) {
    Boolean fits = fitsOnUp.get(demand);
    if (fits == null) {
      IdSet up = resources.get().ranksIn(NodeState.UP).intersect(IdSet.from(demand.eligible()));
      fits = measure(demand.request(), up).possibleUnits() >= demand.wanted();
      fitsOnUp.put(demand, fits);
    }
    return fits;
  }

  private Fit answer(Question question) {
    Request request = question.request;
    ResourceGraph graph = resources.get();
    if (graph.inventory().isUndiscovered()) {
      return new Fit.Never("Flux has not yet discovered its nodes; wait until every broker is up");
    }
    IdSet allowed =
        request
            .constraint()
            .select(graph)
            .intersect(config.queue(question.queue).nodes().select(graph));
    Demand demand = measure(request, allowed);
    if (demand.possibleUnits() >= demand.wanted()) {
      return new Fit.Possible(demand);
    }
    return new Fit.Never(
        "unsatisfiable request: " + shortfall(demand, allowed) + systemCoresHint(request, allowed));
  }

  private Demand measure(Request request, IdSet allowed) {
    Demand demand = new Demand(request, config.exclusiveSystemCores());
    classes.forEach(alike -> demand.offer(alike.sample, alike.ranks.intersect(allowed)));
    return demand;
  }

  private String shortfall(Demand demand, IdSet allowed) {
    IdSet shrunk = resources.get().ranksIn(NodeState.SHRUNK).intersect(allowed);
    List<Capacity> sizes =
        classes.stream()
            .filter(alike -> alike.ranks.intersects(allowed))
            .map(alike -> alike.sample.total())
            .toList();
    return Shortfall.of(demand, sizes)
        + (shrunk.isEmpty() ? "" : " (" + shrunk.size() + " removed by shrink)");
  }

  /**
   * Names the most cores that the request could leave to the system, if it fits at all that way.
   */
  private String systemCoresHint(Request request, IdSet allowed) {
    int reserved =
        classes.stream()
            .mapToInt(alike -> alike.sample.traits().systemCores().size())
            .max()
            .orElse(0);
    for (int left = reserved - 1; left >= 0; left--) {
      Demand whole =
          measure(
              new Request(
                  request.nodes(),
                  request.slots(),
                  request.coresPerSlot(),
                  request.gpusPerSlot(),
                  request.memoryPerSlot(),
                  true,
                  left,
                  request.constraint()),
              allowed);
      if (whole.possibleUnits() >= whole.wanted()) {
        boolean exclusiveWouldDo = config.exclusiveSystemCores() && request.systemCores() < 0;
        return "; it fits only by using cores reserved for the system, so ask for whole nodes (-N) with "
            + (exclusiveWouldDo ? "-x or " : "")
            + "--system-cores "
            + left;
      }
    }
    return "";
  }

  private static List<NodeClass> classify(ResourceGraph graph) {
    Map<List<?>, BitSet> alike = new LinkedHashMap<>();
    for (Node node : graph.nodes()) {
      if (graph.isInGraph(node) && !node.traits().excluded()) {
        alike
            .computeIfAbsent(
                List.of(node.total(), node.traits().cores().size()), unused -> new BitSet())
            .set(node.rank());
      }
    }
    return alike.values().stream()
        .map(ranks -> new NodeClass(graph.node(ranks.nextSetBit(0)), IdSet.from(ranks)))
        .toList();
  }
}
