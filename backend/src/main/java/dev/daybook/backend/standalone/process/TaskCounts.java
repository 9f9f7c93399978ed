package dev.daybook.backend.standalone.process;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.ResourceSet.Share;
import dev.daybook.statemachine.jobspec.Request;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.Arrays;
import java.util.List;

/** Works out how many tasks a job has on each of its nodes. */
final class TaskCounts {
  /** They all run on this host, however many nodes the job was given. */
  static final int MAX_TASKS = 4096;

  private TaskCounts() {}

  static List<Integer> perNode(Launch launch) {
    List<Share> nodes = launch.resources().shares();
    JsonNode perResource = launch.jobspec().at("/attributes/system/shell/options/per-resource");
    if (!perResource.isMissingNode()) {
      return perResource(perResource, nodes);
    }
    Request request = Submission.parse(launch.jobspec()).jobspec().request();
    JsonNode count = launch.jobspec().at("/tasks/0/count");
    long total =
        count.has("total")
            ? count.path("total").asLong()
            : checked(count.path("per_slot").asLong()) * request.totalSlots();
    return deal(checked(total), nodes, Math.max(1, request.coresPerSlot()));
  }

  private static List<Integer> perResource(JsonNode option, List<Share> nodes) {
    String type = option.path("type").asText();
    if (!type.equals("node") && !type.equals("core")) {
      throw new IllegalArgumentException("per-resource.type must be node or core");
    }
    long each = checked(option.path("count").asLong(1));
    List<Long> counts =
        nodes.stream()
            .map(node -> type.equals("node") ? each : each * node.cores().size())
            .toList();
    checked(counts.stream().mapToLong(Long::longValue).sum());
    return counts.stream().map(Long::intValue).toList();
  }

  /** Deals tasks to the nodes in turn, passing over full ones for as long as any has room. */
  private static List<Integer> deal(int total, List<Share> nodes, int coresPerSlot) {
    long[] room = nodes.stream().mapToLong(node -> node.cores().size() / coresPerSlot).toArray();
    long allRoom = Arrays.stream(room).sum();
    int[] counts = new int[room.length];
    for (int node = 0, dealt = 0; dealt < total; node = (node + 1) % counts.length) {
      if (counts[node] < room[node] || dealt >= allRoom) {
        counts[node]++;
        dealt++;
      }
    }
    return Arrays.stream(counts).boxed().toList();
  }

  private static int checked(long tasks) {
    if (tasks < 1 || tasks > MAX_TASKS) {
      throw new IllegalArgumentException(
          "it has " + tasks + " tasks, and a job on this host may have 1 to " + MAX_TASKS);
    }
    return (int) tasks;
  }
}
