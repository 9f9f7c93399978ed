package dev.daybook.cli.batch;

import dev.daybook.cli.command.TypedDuration;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Sizes;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads {@code #SBATCH} directives. */
final class SlurmDirectives {
  static final Set<String> SWITCHES =
      Set.of(
          "--exclusive",
          "-H",
          "--hold",
          "--requeue",
          "--no-requeue",
          "--parsable",
          "-Q",
          "--quiet",
          "-v",
          "--verbose");

  private static final Pattern FILE_PATTERN = Pattern.compile("%(\\d*)(.?)");

  private SlurmDirectives() {}

  static void translate(Directive.Setting setting, Translation into) {
    switch (setting.option()) {
      case "-J", "--job-name" -> into.add(setting, "--job-name", setting.text());
      case "-p", "--partition" -> into.add(setting, "--queue", setting.text());
      case "-A", "--account" -> into.add(setting, "--bank", setting.text());
      case "-t", "--time" -> into.add(setting, "--time-limit", limit(setting));
      case "-o", "--output" -> into.add(setting, "--output", file(setting));
      case "-e", "--error" -> into.add(setting, "--error", file(setting));
      case "-i", "--input" -> into.add(setting, "--input", file(setting));
      case "--open-mode" ->
          into.add(setting, "--setattr", "shell.options.output.mode=" + setting.text());
      case "-D", "--chdir", "--workdir" -> into.add(setting, "--cwd", setting.text());
      case "-a", "--array" -> into.addArray(setting);
      case "-d", "--dependency" -> into.addDependencies(setting, setting.text());
      case "-b", "--begin" ->
          into.add(
              setting,
              "--begin-time",
              setting
                  .text()
                  .replaceFirst("^now\\+(\\d+)([smhd])[a-z]*$", "+$1$2")
                  .replaceFirst("^now\\+(\\d+)$", "+$1s"));
      case "-H", "--hold" -> into.add(setting, "--urgency", "hold");
      case "--requeue", "--no-requeue" ->
          into.add(setting, "--setattr", "requeue=" + setting.option().equals("--requeue"));
      case "-C", "--constraint" -> into.add(setting, "--requires", constraint(setting));
      case "-x", "--exclude" -> into.add(setting, "--requires", "not host:" + setting.text());
      case "-w", "--nodelist" -> {
        into.add(setting, "--requires", "host:" + setting.text());
        into.shape.nodes =
            into.shape.nodes > 0
                ? into.shape.nodes
                : setting.read(setting.text(), Hostlist::expand).size();
      }
      case "--export" -> export(setting, into);
      case "--signal" -> into.add(setting, "--signal", setting.text().replaceFirst("^B:", ""));
      case "--comment" ->
          into.add(
              setting,
              "--setattr",
              "user.comment=" + Json.text(Json.object().textNode(setting.text())));
      case "--mail-type", "--mail-user" ->
          into.passOver(setting, "not used, since Daybook sends no mail");
      case "-q", "--qos", "--wckey", "--parsable", "-Q", "--quiet", "-v", "--verbose" ->
          into.passOver(setting, "not used, since Daybook has no such setting");
      default -> size(setting, into.shape);
    }
  }

  private static void size(Directive.Setting setting, JobShape shape) {
    switch (setting.option()) {
      // Of a range of nodes, the least will do.
      case "-N", "--nodes" ->
          shape.nodes = setting.count(setting.text().replaceFirst("-\\d+$", ""));
      case "-n", "--ntasks" -> shape.tasks = setting.count();
      case "--ntasks-per-node", "--tasks-per-node" -> shape.tasksPerNode = setting.count();
      case "-c", "--cpus-per-task" -> shape.coresPerTask = setting.count();
      case "--mem" -> {
        shape.memoryPerNode = bytes(setting);
        // To Slurm, 0 is all of a node's memory.
        shape.exclusive |= shape.memoryPerNode == 0;
      }
      case "--mem-per-cpu" -> shape.memoryPerCore = bytes(setting);
      case "--gres" -> {
        if (!setting.text().matches("gpu(:.*)?")) {
          throw setting.unsupported("a generic resource other than gpu");
        }
        shape.gpusPerNode =
            setting.text().equals("gpu")
                ? 1
                : gpus(setting, setting.text().substring("gpu:".length()));
      }
      case "--gpus-per-node" -> shape.gpusPerNode = gpus(setting, setting.text());
      case "--gpus-per-task" -> shape.gpusPerTask = gpus(setting, setting.text());
      case "-G", "--gpus" -> shape.gpusInAll = gpus(setting, setting.text());
      case "--exclusive" -> shape.exclusive = true;
      default -> throw setting.unsupported(setting.option());
    }
  }

  private static int gpus(Directive.Setting setting, String text) {
    if (!text.matches("\\d+")) {
      throw setting.refusal(
          "Daybook has no types of GPU; give a number, and choose nodes with --constraint");
    }
    return setting.count(text);
  }

  private static long bytes(Directive.Setting setting) {
    return setting.read(
        setting.text().matches("\\d+") ? setting.text() + "M" : setting.text(), Sizes::parseBytes);
  }

  /** To Slurm, two numbers with a colon are minutes and seconds. */
  private static String limit(Directive.Setting setting) {
    String text = setting.text().replaceFirst("(?i)^(infinite|unlimited)$", "0");
    String[] parts = text.split(":", -1);
    double seconds =
        text.matches("\\d+:\\d+")
            ? setting.count(parts[0]) * 60.0 + setting.count(parts[1])
            : setting.read(text, TypedDuration::limitSeconds);
    return (long) Math.ceil(seconds) + "s";
  }

  private static String file(Directive.Setting setting) {
    return FILE_PATTERN
        .matcher(setting.text())
        .replaceAll(
            pattern ->
                Matcher.quoteReplacement(
                    switch (pattern.group()) {
                      case "%j", "%J" -> "{{id.dec}}";
                      case "%A" -> Translation.ARRAY_NUMBER;
                      case "%a" -> Translation.ARRAY_INDEX;
                      case "%x" -> "{{name}}";
                      case "%N" -> "{{node.name}}";
                      case "%u" -> System.getProperty("user.name");
                      case "%n", "%t" -> "0";
                      case "%%" -> "%";
                      default -> throw setting.unsupported(pattern.group() + " in a file's name");
                    }));
  }

  private static String constraint(Directive.Setting setting) {
    if (!setting.text().matches("[\\w.&|,()-]+")) {
      throw setting.unsupported("a constraint with brackets or counts");
    }
    return "(" + setting.text().replaceAll("[&,]", " and ").replace("|", " or ") + ")";
  }

  /** Without ALL, the job gets only the variables that are named, and those of a login. */
  private static void export(Directive.Setting setting, Translation into) {
    List<String> variables = List.of(setting.text().split(",", -1));
    if (variables.stream().noneMatch("ALL"::equalsIgnoreCase)) {
      Stream.of("-*", "HOME", "USER", "LOGNAME", "SHELL", "PATH")
          .forEach(rule -> into.add(setting, "--env", rule));
    }
    variables.stream()
        .filter(variable -> !variable.matches("(?i)ALL|NONE"))
        .forEach(variable -> into.addVariable(setting, variable));
  }
}
