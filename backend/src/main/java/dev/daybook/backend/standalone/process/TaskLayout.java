package dev.daybook.backend.standalone.process;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.standalone.process.Tasks.Task;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** What readers of a job's output and exec eventlog need to know, without its jobspec. */
record TaskLayout(
    long userid,
    int leaderRank,
    List<Integer> tasksPerNode,
    List<Redirect> redirects,
    boolean isInteractive) {
  /** One stream of a run of consecutive tasks goes to a file. */
  record Redirect(OutputStreamKind channel, int firstTask, int lastTask, String path) {}

  static TaskLayout of(Tasks tasks) {
    List<Redirect> redirects = new ArrayList<>();
    for (OutputStreamKind channel : OutputStreamKind.values()) {
      for (Task task : tasks.all()) {
        tasks.outputFile(task, channel).ifPresent(path -> add(redirects, channel, task, path));
      }
    }
    Launch launch = tasks.launch();
    int leaderRank = launch.resources().shares().get(0).rank();
    return new TaskLayout(
        launch.userid(), leaderRank, tasks.perNode(), redirects, tasks.shell().isInteractive());
  }

  private static void add(
      List<Redirect> redirects, OutputStreamKind channel, Task task, String path) {
    int first = task.rank();
    if (first > 0 && redirects.get(redirects.size() - 1).path().equals(path)) {
      first = redirects.remove(redirects.size() - 1).firstTask();
    }
    redirects.add(new Redirect(channel, first, task.rank(), path));
  }

  /** The layout of a job that has started. Until then it may be half written. */
  static Optional<TaskLayout> read(Spool spool) throws IOException {
    if (!spool.hasStarted() || !Files.exists(spool.layout())) {
      return Optional.empty();
    }
    byte[] bytes = Files.readAllBytes(spool.layout());
    // A power cut can leave it empty.
    return bytes.length == 0 ? Optional.empty() : Optional.of(fromJson(Json.parse(bytes)));
  }

  int size() {
    return tasksPerNode.stream().mapToInt(Integer::intValue).sum();
  }

  boolean isRedirected(OutputStreamKind channel) {
    return redirects.stream().anyMatch(redirect -> redirect.channel() == channel);
  }

  List<Path> spooledFiles(Spool spool) {
    return Arrays.stream(OutputStreamKind.values())
        .filter(stream -> !isRedirected(stream))
        .flatMap(stream -> IntStream.range(0, size()).mapToObj(task -> spool.output(task, stream)))
        .toList();
  }

  ObjectNode toJson() {
    ObjectNode json =
        Json.object()
            .put("userid", userid)
            .put("leader", leaderRank)
            .put("interactive", isInteractive);
    ArrayNode counts = json.putArray("tasks");
    tasksPerNode.forEach(counts::add);
    ArrayNode files = json.putArray("redirects");
    for (Redirect redirect : redirects) {
      files
          .addObject()
          .put("stream", redirect.channel().label())
          .put("first", redirect.firstTask())
          .put("last", redirect.lastTask())
          .put("path", redirect.path());
    }
    return json;
  }

  private static TaskLayout fromJson(JsonNode json) {
    return new TaskLayout(
        json.path("userid").asLong(),
        json.path("leader").asInt(),
        json.path("tasks").valueStream().map(JsonNode::asInt).toList(),
        json.path("redirects").valueStream().map(TaskLayout::redirectFrom).toList(),
        json.path("interactive").asBoolean());
  }

  private static Redirect redirectFrom(JsonNode json) {
    return new Redirect(
        json.path("stream").asText().equals("stdout")
            ? OutputStreamKind.STDOUT
            : OutputStreamKind.STDERR,
        json.path("first").asInt(),
        json.path("last").asInt(),
        json.path("path").asText());
  }
}
