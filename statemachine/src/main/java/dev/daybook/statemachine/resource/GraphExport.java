package dev.daybook.statemachine.resource;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Sizes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The containment graph as it is now, with what jobs hold of it, for other programs to draw or
 * walk.
 */
public final class GraphExport {
  private final ResourceGraph graph;
  private final ArrayNode vertices = Json.array();
  private final ArrayNode edges = Json.array();

  public GraphExport(ResourceGraph graph) {
    this.graph = graph;
    String root = addVertex("cluster", "cluster", describe(graph.cluster()));
    for (Subtree rack : graph.racks()) {
      // Nodes that name no rack share one without a name, which means nothing to a reader.
      String parent =
          rack.name().isEmpty() ? root : addChild(root, "rack", rack.name(), describe(rack));
      graph.containment().childrenOf(rack).stream()
          .map(Node.class::cast)
          .sorted(Comparator.comparingInt(Node::rank))
          .forEach(node -> addNode(parent, node));
    }
  }

  /** Version 1 of the JSON Graph Format. */
  public ObjectNode toJson() {
    ObjectNode json = Json.object();
    json.putObject("graph")
        .put("directed", true)
        .<ObjectNode>set("nodes", vertices)
        .set("edges", edges);
    return json;
  }

  /** Lines of Graphviz's DOT language. */
  public List<String> toDot() {
    List<String> lines =
        new ArrayList<>(List.of("digraph resources {", "  rankdir=LR;", "  node [shape=box];"));
    vertices.forEach(
        vertex ->
            lines.add(
                "  %s [label=%s];"
                    .formatted(vertex.path("id").asText(), quoted(captionOf(vertex)))));
    edges.forEach(
        edge ->
            lines.add(
                "  %s -> %s;"
                    .formatted(edge.path("source").asText(), edge.path("target").asText())));
    lines.add("}");
    return lines;
  }

  private static ObjectNode describe(Subtree subtree) {
    return Json.object()
        .put("nodes", subtree.nodes())
        .put("cores", subtree.total().cores())
        .put("free_cores", subtree.free().cores());
  }

  private void addNode(String parent, Node node) {
    ObjectNode metadata = Json.object().put("rank", node.rank()).put("state", node.state().label());
    node.traits().properties().forEach(metadata.putArray("properties")::add);
    node.jobs().stream().map(JobId::toJson).forEach(metadata.putArray("jobs")::add);
    String id = addChild(parent, "node", node.name(), metadata);
    for (Vertex pool : graph.containment().childrenOf(node)) {
      if (pool instanceof IdPool ids && !ids.offered().isEmpty()) {
        String type = ids.equals(node.cores) ? "cores" : "gpus";
        addChild(
            id,
            type,
            type,
            Json.object()
                .put("ids", ids.offered().toString())
                .put("allocated", ids.used().toString()));
      } else if (pool instanceof MemoryPool memory && node.total().memoryBytes() > 0) {
        long bytes = node.total().memoryBytes();
        addChild(
            id,
            "memory",
            "memory",
            Json.object().put("bytes", bytes).put("allocated_bytes", bytes - memory.freeBytes()));
      }
    }
  }

  private String addChild(String parent, String type, String label, ObjectNode metadata) {
    String id = addVertex(type, label, metadata);
    edges.addObject().put("source", parent).put("target", id).put("relation", "contains");
    return id;
  }

  private String addVertex(String type, String label, ObjectNode metadata) {
    String id = Integer.toString(vertices.size());
    vertices
        .addObject()
        .put("id", id)
        .put("label", label)
        .putObject("metadata")
        .put("type", type)
        .setAll(metadata);
    return id;
  }

  private static String captionOf(JsonNode vertex) {
    JsonNode facts = vertex.path("metadata");
    return vertex.path("label").asText()
        + switch (facts.path("type").asText()) {
          case "node" -> "\n" + facts.path("state").asText();
          case "cores", "gpus" ->
              " "
                  + facts.path("ids").asText()
                  + (facts.path("allocated").asText().isEmpty()
                      ? ""
                      : "\nallocated " + facts.path("allocated").asText());
          case "memory" -> " " + Sizes.format(facts.path("bytes").asLong());
          default -> "\n" + facts.path("free_cores") + " of " + facts.path("cores") + " cores free";
        };
  }

  /** A rack's name is the site's own text, so nothing in it may be read as DOT. */
  private static String quoted(String text) {
    return '"'
        + text.replace("\\", "\\\\")
            .replace("\"", "\\\"")
            .replace("&", "&amp;")
            .replace("\n", "\\n")
            .replaceAll("\\p{Cc}", "?")
        + '"';
  }
}
