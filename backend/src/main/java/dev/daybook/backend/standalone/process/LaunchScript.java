package dev.daybook.backend.standalone.process;

import static java.util.stream.Collectors.joining;

import dev.daybook.backend.host.Machine;
import dev.daybook.backend.host.SystemTools;
import dev.daybook.backend.standalone.process.Tasks.Task;
import dev.daybook.statemachine.format.IdSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes the script that starts a job: {@code plan.sh}, and calls of its functions. Users' text
 * enters only through {@link #quote}. A file, unlike Java's own arguments, carries it unharmed in
 * any locale.
 */
final class LaunchScript {
  /** Their references must fit one argument of env, which Linux limits to 128 KiB. */
  private static final int MAX_VARIABLES = 10_000;

  private static final int MAX_CHARS = 64 << 20;
  private static final String DEFAULT_SEARCH_PATH = "/bin:/usr/bin";
  private static final String HEAD = SystemTools.script(SupervisorLauncher.class, "plan.sh");
  static final String TMPDIR = "FLUX_JOB_TMPDIR";

  private final Tasks tasks;
  private final Spool spool;
  private final Map<String, String> jobVariables = new LinkedHashMap<>();

  // Every check comes before the first start, so that a faulty job starts no task.
  private final Set<String> checks = new LinkedHashSet<>();
  private final StringBuilder starts = new StringBuilder();
  private long checkChars;

  // What the shell holds from the task before, and so need not be told again.
  private final Map<String, Integer> numbers = new HashMap<>();
  private List<String> command = List.of();
  private CpuAndGpuBinding binding = new CpuAndGpuBinding(Optional.empty(), List.of());

  private LaunchScript(Tasks tasks, Spool spool, String fluxUri) {
    this.tasks = tasks;
    this.spool = spool;
    tasks
        .system()
        .path("environment")
        .propertyStream()
        .filter(variable -> !variable.getValue().isNull())
        .forEach(variable -> jobVariables.put(variable.getKey(), variable.getValue().asText()));
    jobVariables.put("FLUX_JOB_ID", spool.id().toString());
    jobVariables.put("FLUX_JOB_SIZE", Integer.toString(tasks.all().size()));
    jobVariables.put("FLUX_JOB_NNODES", Integer.toString(tasks.perNode().size()));
    jobVariables.put("FLUX_URI", fluxUri);
    jobVariables.put(TMPDIR, tasks.tmpdir().toString());
  }

  static String write(Tasks tasks, Spool spool, String fluxUri, boolean forGuest) {
    String preparation = forGuest ? call("make_tmpdir", tasks.tmpdir().toString()) : "";
    return HEAD + preparation + new LaunchScript(tasks, spool, fluxUri).text() + "await_tasks\n";
  }

  /** A {@code name=value} that this job's processes have, and no other's. */
  static String mark(Spool spool) throws IOException {
    return TMPDIR + "=" + GuestUser.read(spool).map(GuestUser::tmpdir).orElse(spool.tmpdir());
  }

  private String text() {
    check(call("enter", tasks.system().path("cwd").asText(tasks.tmpdir().toString())));
    jobVariables.forEach(this::export);
    tasks.all().forEach(this::add);
    String references =
        IntStream.range(0, numbers.size()).mapToObj(n -> "${E" + n + "}").collect(joining(" "));
    return String.join("", checks) + "variables=" + quote(references) + "\n" + starts;
  }

  private void add(Task task) {
    Map<String, String> own = variablesOf(task);
    own.forEach(this::export);

    List<String> next = tasks.command(task);
    if (!next.equals(command)) {
      command = next;
      starts.append(call("set --", next.toArray(String[]::new)));
    }
    String searchPath =
        own.getOrDefault("PATH", jobVariables.getOrDefault("PATH", DEFAULT_SEARCH_PATH));
    check(call("require_command", command.get(0), searchPath));

    List<String> words = new ArrayList<>(List.of(starter(task)));
    for (OutputStreamKind channel : OutputStreamKind.values()) {
      words.add(output(task, channel));
    }
    bind(CpuAndGpuBinding.of(tasks, task, Machine.THIS));
    starts.append(String.join(" ", words)).append(" \"$@\"\n");
    if (checkChars + starts.length() > MAX_CHARS) {
      throw new IllegalArgumentException("its tasks' commands and variables exceed 64 MiB");
    }
  }

  private void bind(CpuAndGpuBinding next) {
    if (!next.equals(binding)) {
      binding = next;
      String cpus = next.cpus().map(IdSet::toString).orElse("");
      starts.append(call("confine", cpus, String.join(" ", next.devices())));
    }
  }

  private Map<String, String> variablesOf(Task task) {
    Map<String, String> own = new LinkedHashMap<>();
    tasks
        .options()
        .path("env-expand")
        .forEachEntry((name, template) -> own.put(name, tasks.expand(template.asText(), task)));
    own.put("FLUX_TASK_RANK", Integer.toString(task.rank()));
    own.put("FLUX_TASK_LOCAL_ID", Integer.toString(task.localId()));
    return own;
  }

  /** The function that starts a task, and where its input comes from. */
  private String starter(Task task) {
    Optional<String> file = tasks.inputFile(task);
    if (file.isEmpty()) {
      return "start_fed_task " + task.rank();
    }
    check(call("require_input", file.get()));
    return "start_task " + quote(file.get());
  }

  private String output(Task task, OutputStreamKind channel) {
    String mode = tasks.options().at("/output/mode").asText("truncate");
    if (!mode.equals("truncate") && !mode.equals("append")) {
      throw new IllegalArgumentException("output.mode must be truncate or append");
    }
    String file =
        tasks
            .outputFile(task, channel)
            .map(LaunchScript::quote)
            .orElse("\"$job\"/" + spool.output(task.rank(), channel).getFileName());
    check("create_output " + mode + " " + file + "\n");
    return file;
  }

  private void check(String call) {
    if (checks.add(call)) {
      checkChars += call.length();
    }
  }

  private void export(String name, String value) {
    if (name.isEmpty() || name.contains("=")) {
      throw new IllegalArgumentException("environment: a name must not be empty or contain =");
    }
    numbers.putIfAbsent(name, numbers.size());
    if (numbers.size() > MAX_VARIABLES) {
      throw new IllegalArgumentException("environment: more than " + MAX_VARIABLES + " variables");
    }
    starts.append("export E" + numbers.get(name) + "=" + quote(name + "=" + value) + "\n");
  }

  private static String call(String function, String... arguments) {
    return function + " " + words(Stream.of(arguments)) + "\n";
  }

  private static String words(Stream<String> texts) {
    return texts.map(LaunchScript::quote).collect(joining(" "));
  }

  /** Between single quotes, a shell gives no character but the quote any meaning. */
  private static String quote(String text) {
    if (text.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("its command, environment or a path contains a NUL");
    }
    return "'" + text.replace("'", "'\\''") + "'";
  }
}
