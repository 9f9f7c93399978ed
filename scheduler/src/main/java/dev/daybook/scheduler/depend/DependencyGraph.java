package dev.daybook.scheduler.depend;

import dev.daybook.statemachine.format.JobId;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jgrapht.Graph;
import org.jgrapht.Graphs;
import org.jgrapht.graph.AbstractBaseGraph;
import org.jgrapht.graph.DefaultGraphSpecificsStrategy;
import org.jgrapht.graph.DefaultGraphType;
import org.jgrapht.graph.EdgeSetFactory;

/**
 * The open dependencies between jobs, as edges from antecedent to dependent. It is a DAG without
 * being checked, because a job can only name one that was submitted before it, or the one that
 * replaces that.
 */
final class DependencyGraph {
  private final Graph<JobId, OpenDependency> graph =
      new AbstractBaseGraph<>(
          null, null, DefaultGraphType.directedMultigraph(), new HashedEdges()) {};

  /** The default edge lists would make releasing a wide fan-out quadratic. */
  private static final class HashedEdges
      extends DefaultGraphSpecificsStrategy<JobId, OpenDependency> {
    private static final long serialVersionUID = 1;

    @Override
    public EdgeSetFactory<JobId, OpenDependency> getEdgeSetFactory() {
      return vertex -> new LinkedHashSet<>(2);
    }
  }

  void add(OpenDependency wait) {
    JobId antecedent = wait.prerequisite().antecedent();
    Graphs.addAllVertices(graph, List.of(antecedent, wait.job()));
    graph.addEdge(antecedent, wait.job(), wait);
  }

  void remove(OpenDependency wait) {
    if (graph.removeEdge(wait)) {
      for (JobId end : List.of(wait.prerequisite().antecedent(), wait.job())) {
        if (graph.degreeOf(end) == 0) {
          graph.removeVertex(end);
        }
      }
    }
  }

  boolean contains(OpenDependency wait) {
    return graph.containsEdge(wait);
  }

  Set<OpenDependency> waitingOn(JobId antecedent) {
    return graph.containsVertex(antecedent) ? graph.outgoingEdgesOf(antecedent) : Set.of();
  }
}
