package dev.daybook.cli.submit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.PlainArguments;
import dev.daybook.cli.command.ProcessLimits;
import dev.daybook.cli.command.TypedDuration;
import dev.daybook.cli.command.UsageException;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.format.ConstraintQuery;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Times;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.Dependency;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that fill in a jobspec's {@code attributes}. Values wait as text for {cc}. */
final class AttributeOptions {
  @Option(
      names = {"-t", "--time-limit"},
      paramLabel = "DURATION",
      description =
          "End the job after this long, such as 90s, 2h or 1:30:00. A bare number is minutes.")
  @Nullable String timeLimit;

  @Option(
      names = {"-q", "--queue"},
      paramLabel = "NAME",
      description = "Submit to this queue.")
  @Nullable String queue;

  @Option(
      names = {"-B", "--bank"},
      paramLabel = "NAME",
      description = "Charge this bank.")
  @Nullable String bank;

  @Option(names = "--job-name", paramLabel = "NAME", description = "Default: the command's name.")
  @Nullable String name;

  @Option(
      names = "--dependency",
      paramLabel = "SCHEME:ID",
      description =
          "Wait for another job: after, afterany, afterok, afternotok or afterexcept, with an id"
              + " or 'last', which is a whole array if that came last; or singleton.")
  List<String> dependencies = new ArrayList<>();

  @Option(
      names = "--begin-time",
      paramLabel = "TIME",
      description = "Start no earlier than this, such as +1h or 2030-01-31T08:00.")
  @Nullable String beginTime;

  @Option(
      names = "--requires",
      paramLabel = "QUERY",
      description = "Use only such nodes, as in 'ssd and not host:node[0-3]'.")
  List<String> requirements = new ArrayList<>();

  @Option(
      names = "--output",
      paramLabel = "FILE",
      description = "Write the job's output here. {{id}} stands for its id.")
  @Nullable String output;

  @Option(names = "--error", paramLabel = "FILE", description = "Write its stderr here instead.")
  @Nullable String error;

  @Option(
      names = "--input",
      paramLabel = "FILE",
      description = "Give each task this file as its stdin.")
  @Nullable String input;

  @Option(
      names = "--signal",
      paramLabel = "SIG@TIME",
      description = "Send a signal this long before the time limit, as in USR1@60s.")
  @Nullable String signal;

  @Option(names = "--cwd", paramLabel = "DIR", description = "Run here. Default: this directory.")
  @Nullable String directory;

  @Option(
      names = "--env",
      paramLabel = "RULE",
      description =
          "Change the environment, which starts as yours: VAR=VALUE sets, -PATTERN removes,"
              + " PATTERN copies, and ^FILE reads more rules.")
  List<String> environmentRules = new ArrayList<>();

  @Option(names = "--resilient", description = "Go on after losing any node but the first.")
  boolean resilient;

  @Option(
      names = "--simulate",
      paramLabel = "DURATION",
      description = "Hold the resources for this long without starting a process.")
  @Nullable String simulate;

  @Option(
      names = {"-S", "--setattr"},
      paramLabel = "KEY[=VALUE]",
      description = "Set any attribute, under system unless KEY starts with 'user.'.")
  List<String> settings = new ArrayList<>();

  boolean take(String option, PlainArguments arguments) {
    switch (option) {
      case "-t", "--time-limit" -> timeLimit = arguments.value();
      case "-q", "--queue" -> queue = arguments.value();
      case "-B", "--bank" -> bank = arguments.value();
      case "--job-name" -> name = arguments.value();
      case "--dependency" -> dependencies.add(arguments.value());
      case "--begin-time" -> beginTime = arguments.value();
      case "--requires" -> requirements.add(arguments.value());
      case "--output" -> output = arguments.value();
      case "--error" -> error = arguments.value();
      case "--input" -> input = arguments.value();
      case "--signal" -> signal = arguments.value();
      case "--cwd" -> directory = arguments.value();
      case "--env" -> environmentRules.add(arguments.value());
      case "--resilient" -> resilient = true;
      case "--simulate" -> simulate = arguments.value();
      case "-S", "--setattr" -> settings.add(arguments.value());
      default -> {
        return false;
      }
    }
    return true;
  }

  void apply(ObjectNode attributes, Placeholders words) {
    ObjectNode system = child(attributes, "system");
    describe(system, words);
    constrain(system, words);
    prepareProcess(system, words);
    if (!system.path("exec").has("test")) {
      inherit(words.caller().limits(), system);
    }
    for (String setting : settings) {
      set(attributes, words.text(setting), words);
    }
  }

  private void describe(ObjectNode system, Placeholders words) {
    if (timeLimit != null) {
      system.put("duration", words.value("--time-limit", timeLimit, AttributeOptions::seconds));
    }
    if (queue != null) {
      system.put("queue", words.text(queue));
    }
    if (bank != null) {
      system.put("bank", words.text(bank));
    }
    if (name != null) {
      child(system, "job").put("name", words.text(name));
    }
    if (resilient) {
      system.put("resilient", true);
    }
    if (simulate != null) {
      words.value("--simulate", simulate, Fsd::parse);
      child(system, "exec", "test").put("run_duration", words.text(simulate).strip());
    }
  }

  private void constrain(ObjectNode system, Placeholders words) {
    for (String uri : dependencies) {
      Dependency dependency = words.value("--dependency", uri, Dependency::parseUri);
      dependenciesOf(system)
          .add(new Dependency(dependency.scheme(), words.antecedent(dependency.value())).toJson());
    }
    if (beginTime != null) {
      Timestamp time =
          words.value(
              "--begin-time",
              beginTime,
              text -> Times.parse(text, words.now(), Times.Day.COMING, LocalZone.rules()));
      String seconds = BigDecimal.valueOf(time.micros(), 6).stripTrailingZeros().toPlainString();
      String value = seconds.contains(".") ? seconds : seconds + ".0";
      dependenciesOf(system).add(new Dependency("begin-time", value).toJson());
    }
    if (!requirements.isEmpty()) {
      String query = String.join(" ", requirements);
      system.set("constraints", words.value("--requires", query, ConstraintQuery::parse));
    }
  }

  private void prepareProcess(ObjectNode system, Placeholders words) {
    String here = words.caller().directory();
    if (directory != null) {
      String path = words.caller().expandHome(words.text(directory));
      system.put("cwd", path.startsWith("/") ? path : here + "/" + path);
    } else if (!system.has("cwd")) {
      system.put("cwd", here);
    }
    if (!system.has("environment")) {
      words.caller().environment().forEach(child(system, "environment")::put);
    }
    var rules = new EnvironmentRules(system, words);
    environmentRules.forEach(
        rule -> rules.apply(words.text(rule, line -> line.replace("$", "$$"))));
    // To Flux, these two names mean the default: output that stays with the job.
    if (output != null && !output.equals("none") && !output.equals("kvs")) {
      redirect(system, "stdout", words.text(output));
    }
    if (error != null) {
      redirect(system, "stderr", words.text(error));
    }
    if (input != null) {
      child(system, "shell", "options", "input", "stdin")
          .put("type", "file")
          .put("path", words.text(input));
    }
    if (signal != null) {
      child(system, "shell", "options")
          .set("signal", words.value("--signal", signal, SignalOption::parse));
    }
  }

  /** What a jobspec file says comes first. */
  private static void inherit(ProcessLimits limits, ObjectNode system) {
    limits
        .soft()
        .forEach(
            (name, soft) ->
                child(system, "shell", "options", "rlimit")
                    .putIfAbsent(name, system.numberNode(soft)));
    limits
        .umask()
        .ifPresent(
            mask ->
                child(system, "shell", "options").putIfAbsent("umask", system.numberNode(mask)));
  }

  private static void redirect(ObjectNode system, String stream, String path) {
    child(system, "shell", "options", "output", stream).put("type", "file").put("path", path);
  }

  private static double seconds(String limit) {
    return Fsd.seconds(Fsd.ofSeconds(TypedDuration.limitSeconds(limit)));
  }

  private static void set(ObjectNode attributes, String setting, Placeholders words) {
    String[] keyAndValue = setting.split("=", 2);
    boolean fromFile = setting.startsWith("^");
    List<String> path = pathOf(keyAndValue[0].substring(fromFile ? 1 : 0));
    if (path.contains("") || (fromFile && keyAndValue.length == 1)) {
      throw new UsageException("--setattr: expected KEY=VALUE or ^KEY=FILE, not '" + setting + "'");
    }
    String text = keyAndValue.length == 1 ? "1" : keyAndValue[1];
    JsonNode value =
        fromFile
            ? UsageException.parsing("--setattr: " + text, words.fileText(text), Json::parse)
            : jsonOrString(text);
    String[] parents = path.subList(0, path.size() - 1).toArray(new String[0]);
    child(attributes, parents).set(path.get(path.size() - 1), value);
  }

  /** A key's steps from {@code attributes}. */
  private static List<String> pathOf(String key) {
    boolean rooted = key.matches("(attributes|system|user|)\\..*");
    String path = rooted ? key.replaceFirst("^(attributes)?\\.", "") : "system." + key;
    return List.of(path.split("\\.", -1));
  }

  private static JsonNode jsonOrString(String text) {
    try {
      return Json.parse(text);
    } catch (FormatException notJson) {
      return Json.object().textNode(text);
    }
  }

  private static ArrayNode dependenciesOf(ObjectNode system) {
    if (system.hasNonNull("dependencies") && !system.path("dependencies").isArray()) {
      throw new FormatException("attributes.system.dependencies: expected a list");
    }
    return system.withArrayProperty("dependencies");
  }

  /** The object at the end of a path, made if need be. */
  static ObjectNode child(ObjectNode root, String... path) {
    ObjectNode object = root;
    for (String key : path) {
      if (object.hasNonNull(key) && !object.path(key).isObject()) {
        throw new FormatException("the jobspec's '" + key + "' must be an object");
      }
      object = object.withObjectProperty(key);
    }
    return object;
  }
}
