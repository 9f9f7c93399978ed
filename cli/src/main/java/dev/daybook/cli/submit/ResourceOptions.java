package dev.daybook.cli.submit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.PlainArguments;
import dev.daybook.cli.command.UsageException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Sizes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that give a job its shape: a jobspec's {@code resources} and {@code tasks}. */
final class ResourceOptions {
  private static final String SLOT_LABEL = "task";
  private static final long MEGABYTE = 1 << 20;

  @Option(
      names = {"-N", "--nodes"},
      paramLabel = "N",
      description = "Spread the tasks over N nodes. Without -n: N whole nodes, a task on each.")
  @Nullable String nodes;

  @Option(
      names = {"-n", "--ntasks"},
      paramLabel = "N",
      description = "Run N tasks. Default: 1.")
  @Nullable String tasks;

  @Option(
      names = {"-c", "--cores-per-task"},
      paramLabel = "N",
      description = "Cores for each task. Default: 1.")
  @Nullable String cores;

  @Option(
      names = {"-g", "--gpus-per-task"},
      paramLabel = "N",
      description = "GPUs for each task.")
  @Nullable String gpus;

  @Option(
      names = "--mem",
      paramLabel = "SIZE",
      description = "Memory for each task, such as 2G. A bare number is megabytes.")
  @Nullable String memory;

  @Option(
      names = {"-x", "--exclusive"},
      description = "With -N: share the nodes with no other job.")
  boolean exclusive;

  @Option(
      names = "--system-cores",
      paramLabel = "N",
      description = "Take whole nodes, but leave N cores of each to the system.")
  @Nullable String systemCores;

  boolean take(String option, PlainArguments arguments) {
    switch (option) {
      case "-N", "--nodes" -> nodes = arguments.value();
      case "-n", "--ntasks" -> tasks = arguments.value();
      case "-c", "--cores-per-task" -> cores = arguments.value();
      case "-g", "--gpus-per-task" -> gpus = arguments.value();
      case "--mem" -> memory = arguments.value();
      case "-x", "--exclusive" -> exclusive = true;
      case "--system-cores" -> systemCores = arguments.value();
      default -> {
        return false;
      }
    }
    return true;
  }

  /** A jobspec with these resources and no command or attributes yet. */
  ObjectNode newJobspec(Placeholders words) {
    if (exclusive && nodes == null && systemCores == null) {
      throw new UsageException("--exclusive needs a number of nodes; add -N");
    }
    boolean byNode = nodes != null || systemCores != null;
    int nodeCount = nodes == null ? 1 : words.count("--nodes", nodes, 1);
    int taskCount = tasks == null ? nodeCount : words.count("--ntasks", tasks, 1);
    if (taskCount < nodeCount) {
      throw new UsageException("--nodes is more than --ntasks, but each node needs a task");
    }
    ObjectNode jobspec = Json.object().put("version", 1);
    ArrayNode parent = jobspec.putArray("resources");
    if (byNode) {
      ObjectNode node = vertex(parent, "node", nodeCount);
      if (exclusive || tasks == null) {
        node.put("exclusive", true);
      }
      parent = node.putArray("with");
    }
    ObjectNode slot = vertex(parent, "slot", (taskCount + nodeCount - 1) / nodeCount);
    fillSlot(slot.put("label", SLOT_LABEL).putArray("with"), words);
    ObjectNode count =
        jobspec.putArray("tasks").addObject().put("slot", SLOT_LABEL).putObject("count");
    if (taskCount % nodeCount == 0) {
      count.put("per_slot", 1);
    } else {
      count.put("total", taskCount);
    }
    jobspec.putObject("attributes").putObject("system").put("duration", 0);
    return jobspec;
  }

  /** A file's resources and tasks depend on each other, so options may not change a part. */
  void requireNone() {
    boolean counts = nodes != null || tasks != null || cores != null || gpus != null;
    if (counts || memory != null || exclusive) {
      throw new UsageException(
          "-N, -n, -c, -g, -x and --mem do not go with --jobspec; change the file's resources");
    }
  }

  void applySystemCores(ObjectNode jobspec, ObjectNode system, Placeholders words) {
    if (systemCores == null) {
      return;
    }
    JsonNode top = jobspec.path("resources").path(0);
    if (!top.path("type").asText().equals("node")) {
      throw new UsageException("--system-cores needs a jobspec that asks for nodes");
    }
    ((ObjectNode) top).put("exclusive", true);
    system.put("system-cores", words.count("--system-cores", systemCores, 0));
  }

  private void fillSlot(ArrayNode slot, Placeholders words) {
    vertex(slot, "core", cores == null ? 1 : words.count("--cores-per-task", cores, 1));
    int gpuCount = gpus == null ? 0 : words.count("--gpus-per-task", gpus, 0);
    if (gpuCount > 0) {
      vertex(slot, "gpu", gpuCount);
    }
    if (memory != null) {
      vertex(slot, "memory", words.value("--mem", memory, ResourceOptions::megabytes))
          .put("unit", "MB");
    }
  }

  private static long megabytes(String size) {
    long bytes = Sizes.parseBytes(size.strip().matches("[0-9.]+") ? size + "M" : size);
    if (bytes == 0) {
      throw new UsageException("--mem: expected more than zero; leave it out to ask for none");
    }
    return (bytes - 1) / MEGABYTE + 1;
  }

  private static ObjectNode vertex(ArrayNode parent, String type, long count) {
    return parent.addObject().put("type", type).put("count", count);
  }
}
