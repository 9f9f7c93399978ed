package dev.daybook.statemachine.resource;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jgrapht.Graph;
import org.jgrapht.Graphs;
import org.jgrapht.graph.DefaultEdge;
import org.jgrapht.graph.SimpleDirectedGraph;
import org.jspecify.annotations.Nullable;

/**
 * What contains what: the cluster has racks, a rack has nodes, and a node has its cores, GPUs and
 * memory. The graph's edges are the only record of that. A shrunk node has none.
 */
final class Containment {
  private static final Subtree[] NOWHERE = {};

  private final Graph<Vertex, DefaultEdge> contains = new SimpleDirectedGraph<>(DefaultEdge.class);
  private final Subtree cluster = new Subtree("cluster");
  private final Map<String, Subtree> racksByName = new HashMap<>();

  /**
   * A cache of each rank's path to the root, which every allocation needs for each of its nodes.
   */
  private final Subtree[][] ancestors;

  /** A cache of the cluster's children, which every match needs. Null when it is out of date. */
  private @Nullable List<Subtree> racks;

  Containment(int ranks) {
    ancestors = new Subtree[ranks][];
    Arrays.fill(ancestors, NOWHERE);
    contains.addVertex(cluster);
  }

  Subtree cluster() {
    return cluster;
  }

  /** The racks that have a node, in the order of their names. */
  List<Subtree> racks() {
    if (racks == null) {
      racks =
          childrenOf(cluster).stream()
              .map(Subtree.class::cast)
              .sorted(Comparator.comparing(Subtree::name))
              .toList();
    }
    return racks;
  }

  boolean has(Node node) {
    return contains.containsVertex(node);
  }

  /** In the order in which they were added. */
  List<Vertex> childrenOf(Vertex parent) {
    return Graphs.successorListOf(contains, parent);
  }

  /** A node's rack and the cluster, or nothing if it is not in the graph. Only to be read. */
  Subtree[] above(Node node) {
    return ancestors[node.rank()];
  }

  /** Puts a node into the rack that its inventory names, unless it is there already. */
  void add(Node node) {
    if (!has(node)) {
      Subtree rack = racksByName.computeIfAbsent(node.traits().rack(), Subtree::new);
      Graphs.addEdgeWithVertices(contains, cluster, rack);
      Graphs.addEdgeWithVertices(contains, rack, node);
      Graphs.addOutgoingEdges(contains, node, List.<Vertex>of(node.cores, node.gpus, node.memory));
      ancestors[node.rank()] = pathToRoot(node).toArray(Subtree[]::new);
      racks = null;
    }
  }

  /** Takes out a node with all that it contains, and its rack too if that is left empty. */
  void remove(Node node) {
    if (has(node)) {
      Subtree rack = pathToRoot(node).get(0);
      contains.removeAllVertices(childrenOf(node));
      contains.removeVertex(node);
      if (!Graphs.vertexHasSuccessors(contains, rack)) {
        contains.removeVertex(rack);
      }
      ancestors[node.rank()] = NOWHERE;
      racks = null;
    }
  }

  private List<Subtree> pathToRoot(Node node) {
    List<Subtree> path = new ArrayList<>();
    for (Vertex at = node; Graphs.vertexHasPredecessors(contains, at); ) {
      at = Graphs.predecessorListOf(contains, at).get(0);
      path.add((Subtree) at);
    }
    return path;
  }
}
