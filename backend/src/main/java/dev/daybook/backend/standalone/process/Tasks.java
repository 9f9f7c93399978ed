package dev.daybook.backend.standalone.process;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.ResourceSet.Share;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A job's tasks, and what its jobspec means for each of them. */
final class Tasks {
  private static final Pattern TAG = Pattern.compile("\\{\\{([a-z0-9_.]{1,32})}}");

  /** A task: its rank in the job, the index of its node, and its rank on that node. */
  record Task(int rank, int node, int localId) {}

  private final Launch launch;
  private final Path tmpdir;
  private final List<Integer> perNode;
  private final ShellOptions shell;
  private final List<Task> all = new ArrayList<>();

  Tasks(Launch launch, Path tmpdir) {
    this.launch = launch;
    this.tmpdir = tmpdir;
    this.shell = new ShellOptions(launch.jobspec());
    this.perNode = TaskCounts.perNode(launch);
    for (int node = 0; node < perNode.size(); node++) {
      for (int localId = 0; localId < perNode.get(node); localId++) {
        all.add(new Task(all.size(), node, localId));
      }
    }
  }

  Launch launch() {
    return launch;
  }

  Path tmpdir() {
    return tmpdir;
  }

  List<Task> all() {
    return all;
  }

  List<Integer> perNode() {
    return perNode;
  }

  JsonNode system() {
    return launch.jobspec().at("/attributes/system");
  }

  ShellOptions shell() {
    return shell;
  }

  /** What the job asked for in all, or 0 if it did not ask. */
  long memoryLimitBytes() {
    return launch.asksForMemory()
        ? launch.resources().shares().stream().mapToLong(Share::memoryBytes).sum()
        : 0;
  }

  JsonNode options() {
    return system().at("/shell/options");
  }

  List<String> command(Task task) {
    return words().stream().map(word -> expand(word, task)).toList();
  }

  /** Whether its standard input comes from a client. */
  boolean areFed() {
    return inputFile(all.get(0)).isEmpty();
  }

  Optional<String> inputFile(Task task) {
    // An interactive terminal takes all of a client's input.
    return shell.isInteractive()
        ? Optional.of("/dev/null").filter(unused -> task.rank() > 0)
        : file(options().at("/input/stdin"), task);
  }

  /** Where a stream is redirected. Standard error goes with standard output unless it is named. */
  Optional<String> outputFile(Task task, OutputStreamKind channel) {
    JsonNode output = options().path("output");
    JsonNode own = output.path(channel.label());
    return file(own.has("type") || own.has("path") ? own : output.path("stdout"), task);
  }

  private Optional<String> file(JsonNode stream, Task task) {
    return stream.has("path") && stream.path("type").asText("file").equals("file")
        ? Optional.of(expand(stream.path("path").asText(), task))
        : Optional.empty();
  }

  /** Fills in templates such as {@code {{id}}}. An unknown one stays as it is. */
  String expand(String text, Task task) {
    return TAG.matcher(text)
        .replaceAll(
            tag -> {
              Object value = valueOf(tag.group(1), task);
              return Matcher.quoteReplacement(value == null ? tag.group() : value.toString());
            });
  }

  private @Nullable Object valueOf(String tag, Task task) {
    Share node = launch.resources().shares().get(task.node());
    return switch (tag.startsWith("jobid") ? tag.substring("job".length()) : tag) {
      case "id", "id.f58" -> launch.id();
      case "id.f58plain" -> launch.id().f58Plain();
      case "id.dec" -> launch.id().decimal();
      case "id.hex" -> "0x" + Long.toHexString(launch.id().value());
      case "id.dothex" -> launch.id().dothex();
      case "name" -> name();
      case "tmpdir" -> tmpdir;
      case "nnodes" -> perNode.size();
      case "size", "ntasks" -> all.size();
      case "node.id" -> task.node();
      case "node.name" -> node.host();
      case "node.broker_rank" -> node.rank();
      case "node.cores" -> node.cores();
      case "node.gpus" -> node.gpus();
      case "node.ncores" -> node.cores().size();
      case "taskid", "task.id", "task.rank" -> task.rank();
      case "task.index", "task.localid" -> task.localId();
      default -> null;
    };
  }

  private String name() {
    String program = words().get(0);
    return system().at("/job/name").asText(program.substring(program.lastIndexOf('/') + 1));
  }

  private List<String> words() {
    JsonNode command = launch.jobspec().at("/tasks/0/command");
    List<String> words =
        command.isTextual()
            ? List.of(command.asText())
            : command.valueStream().map(JsonNode::asText).toList();
    if (words.isEmpty()) {
      throw new IllegalArgumentException("tasks[0].command is empty");
    }
    return words;
  }
}
