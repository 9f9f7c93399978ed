package dev.daybook.backend.standalone.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.daybook.backend.host.Machine;
import dev.daybook.backend.standalone.process.Tasks.Task;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes what a job's shell is to do, in the form that {@code plan.c} reads. Every value has its
 * length before it, so no text of a user's can be taken for anything else.
 */
final class LaunchPlan {
  static final String TMPDIR = "FLUX_JOB_TMPDIR";
  private static final int MAX_VARIABLES = 10_000;
  private static final int MAX_BYTES = 64 << 20;

  private final Tasks tasks;
  private final ByteArrayOutputStream entries = new ByteArrayOutputStream();
  private List<String> lastCommand = List.of();

  LaunchPlan(Tasks tasks, String fluxUri) {
    this.tasks = tasks;
    add("tmpdir", tasks.tmpdir());
    add("cwd", tasks.system().path("cwd").asText(tasks.tmpdir().toString()));
    FileArchive.of(tasks.system().path("files")).forEach(this::addFile);
    addEnvironment(fluxUri);
    addOptions(tasks.shell());
    tasks.all().forEach(this::addTask);
  }

  void runAs(GuestUser guest) throws IOException {
    add("user", guest.userid());
    guest.groups().forEach(group -> add("group", group));
  }

  void limitOutput(OutputQuota quota) throws IOException {
    add("quota-file", quota.counterOf(tasks.launch().userid()));
    add("quota", quota.limitBytes());
    add("reserved", quota.reservedBytes());
  }

  byte[] bytes() {
    return entries.toByteArray();
  }

  private void addFile(FileArchive.Entry file) {
    add("file", file.path());
    add("mode", file.mode());
    add("size", file.size());
    addBytes("data", file.data());
  }

  private void addEnvironment(String fluxUri) {
    Map<String, String> variables = new LinkedHashMap<>();
    tasks
        .system()
        .path("environment")
        .propertyStream()
        .filter(variable -> !variable.getValue().isNull())
        .forEach(variable -> variables.put(variable.getKey(), variable.getValue().asText()));
    variables.put("FLUX_JOB_ID", tasks.launch().id().toString());
    variables.put("FLUX_JOB_SIZE", Integer.toString(tasks.all().size()));
    variables.put("FLUX_JOB_NNODES", Integer.toString(tasks.perNode().size()));
    variables.put("FLUX_URI", fluxUri);
    variables.put(TMPDIR, tasks.tmpdir().toString());
    if (variables.size() > MAX_VARIABLES) {
      throw new IllegalArgumentException("environment: more than " + MAX_VARIABLES + " variables");
    }
    variables.forEach((name, value) -> add("environment", assignment(name, value)));
  }

  private static String assignment(String name, String value) {
    if (name.isEmpty() || name.contains("=")) {
      throw new IllegalArgumentException("environment: a name must not be empty or contain =");
    }
    return name + "=" + value;
  }

  private void addOptions(ShellOptions shell) {
    shell.limits().forEach((name, soft) -> add("rlimit", name + " " + soft));
    shell.umask().ifPresent(mask -> add("umask", mask));
    shell.oomAdjustment().ifPresent(score -> add("oom-adjustment", score));
    add("terminal-size", shell.terminalSize());
    add("exit-timeout", shell.exitTimeoutMillis());
    add("output-limit", shell.outputLimitBytes());
    addIf(shell.appends(), "append");
    addIf(shell.labels(), "label");
    addIf(shell.exitsOnError(), "exit-on-error");
  }

  private void addTask(Task task) {
    add("task", "");
    List<String> command = tasks.command(task);
    if (!command.equals(lastCommand)) {
      lastCommand = command;
      addBytes(
          "command",
          command.stream().map(LaunchPlan::withoutNul).collect(joining("\0")).getBytes(UTF_8));
    }
    tasks
        .options()
        .path("env-expand")
        .forEachEntry(
            (name, template) ->
                add("variable", assignment(name, tasks.expand(template.asText(), task))));
    add("variable", "FLUX_TASK_RANK=" + task.rank());
    add("variable", "FLUX_TASK_LOCAL_ID=" + task.localId());
    CpuAndGpuBinding binding = CpuAndGpuBinding.of(tasks, task, Machine.THIS);
    binding.devices().forEach(variable -> add("variable", variable));
    binding
        .cpus()
        .ifPresent(
            cpus -> add("cpus", cpus.stream().mapToObj(Integer::toString).collect(joining(","))));
    tasks.inputFile(task).ifPresent(path -> add("stdin", path));
    for (OutputStreamKind stream : OutputStreamKind.values()) {
      tasks.outputFile(task, stream).ifPresent(path -> add(stream.label(), path));
    }
    addIf(tasks.shell().hasTerminal(task.rank()), "terminal");
  }

  private void addIf(boolean wanted, String key) {
    if (wanted) {
      add(key, "");
    }
  }

  private void add(String key, Object value) {
    addBytes(key, withoutNul(value.toString()).getBytes(UTF_8));
  }

  private void addBytes(String key, byte[] value) {
    entries.writeBytes((key + '\0' + value.length + '\0').getBytes(UTF_8));
    entries.writeBytes(value);
    entries.write(0);
    if (entries.size() > MAX_BYTES) {
      throw new IllegalArgumentException("its tasks' commands and variables exceed 64 MiB");
    }
  }

  private static String withoutNul(String text) {
    if (text.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("its command, environment or a path contains a NUL");
    }
    return text;
  }
}
