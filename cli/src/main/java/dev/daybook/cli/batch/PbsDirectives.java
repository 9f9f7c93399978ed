package dev.daybook.cli.batch;

import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Sizes;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads {@code #PBS} directives, of OpenPBS and of Torque. */
final class PbsDirectives {
  static final Set<String> SWITCHES = Set.of("-V", "-h");

  private PbsDirectives() {}

  static void translate(Directive.Setting setting, Translation into) {
    switch (setting.option()) {
      case "-N" -> into.add(setting, "--job-name", setting.text());
      case "-q" -> into.add(setting, "--queue", setting.text());
      case "-A" -> into.add(setting, "--bank", setting.text());
      case "-o" -> into.add(setting, "--output", file(setting, "o"));
      case "-e" -> into.add(setting, "--error", file(setting, "e"));
      case "-d" -> into.add(setting, "--cwd", setting.text());
      case "-J", "-t" -> into.addArray(setting);
      case "-h" -> into.add(setting, "--urgency", "hold");
      case "-r" -> {
        if (!setting.text().matches("[yn]")) {
          throw setting.refusal("expected y or n");
        }
        into.add(setting, "--setattr", "requeue=" + setting.text().equals("y"));
      }
      case "-S" -> into.interpreter = List.of(setting.text());
      case "-V" -> into.add(setting, "--env", "*");
      case "-v" ->
          Stream.of(setting.text().split(",", -1))
              .forEach(variable -> into.addVariable(setting, variable));
      case "-l" ->
          Stream.of(setting.text().split(",", -1))
              .forEach(resource -> resource(setting, resource, into));
      case "-W" -> {
        if (!setting.text().startsWith("depend=")) {
          throw setting.unsupported("-W, other than depend");
        }
        into.addDependencies(setting, setting.text().substring("depend=".length()));
      }
      // Standard error goes with the output unless -e names a file.
      case "-j" -> {
        if (!setting.text().matches("oe|eo|n")) {
          throw setting.refusal("expected oe, eo or n");
        }
      }
      case "-m", "-M" -> into.passOver(setting, "not used, since Daybook sends no mail");
      case "-k", "-P", "-p" ->
          into.passOver(setting, "not used, since Daybook has no such setting");
      default -> throw setting.unsupported(setting.option());
    }
  }

  /** A directory gets a file of PBS's usual name. */
  private static String file(Directive.Setting setting, String stream) {
    String path =
        setting
            .text()
            .replaceFirst("^[\\w.-]+:/", "/")
            .replaceAll("\\$\\{?PBS_JOBID}?", "{{id.dec}}")
            .replaceAll("\\$\\{?PBS_JOBNAME}?", "{{name}}")
            .replace("^array_index^", "{cc}");
    return path.endsWith("/") ? path + "{{name}}." + stream + "{{id.dec}}" : path;
  }

  private static void resource(Directive.Setting setting, String resource, Translation into) {
    String[] pair = resource.split("=", 2);
    String value = pair.length == 1 ? "" : pair[1];
    JobShape shape = into.shape;
    switch (pair[0]) {
      case "walltime" -> into.add(setting, "--time-limit", seconds(setting, value) + "s");
      case "nodes", "select" -> chunks(setting, value, into);
      case "ncpus" -> shape.coresPerTask = setting.count(value);
      case "procs" -> shape.tasks = setting.count(value);
      case "ngpus" -> shape.gpusInAll = setting.count(value);
      case "mem" -> shape.memoryInAll = setting.read(value, Sizes::parseBytes);
      case "pmem" -> shape.memoryPerCore = setting.read(value, Sizes::parseBytes);
      case "place" -> {
        if (!value.matches("(free|scatter|shared|excl|exclhost|:)+")) {
          throw setting.unsupported(resource);
        }
        shape.exclusive = value.contains("excl");
      }
      default -> throw setting.unsupported("the resource " + FormatException.quote(pair[0]));
    }
  }

  /** Takes {@code 2:ppn=4:ssd} or {@code 2:ncpus=8:mpiprocs=4:mem=2gb}. Each chunk gets a node. */
  private static void chunks(Directive.Setting setting, String value, Translation into) {
    if (value.contains("+")) {
      throw setting.unsupported("chunks of several kinds");
    }
    List<String> parts = List.of(value.split(":", -1));
    JobShape shape = into.shape;
    shape.nodes = setting.count(parts.get(0));
    int cores = 0;
    for (String part : parts.subList(1, parts.size())) {
      String[] pair = part.split("=", 2);
      switch (pair.length == 1 ? "" : pair[0]) {
        case "" -> into.add(setting, "--requires", part);
        case "ppn", "mpiprocs" -> shape.tasksPerNode = setting.count(pair[1]);
        case "ncpus" -> cores = setting.count(pair[1]);
        case "gpus", "ngpus" -> shape.gpusPerNode = setting.count(pair[1]);
        case "mem" -> shape.memoryPerNode = setting.read(pair[1], Sizes::parseBytes);
        case "ompthreads" -> into.addVariable(setting, "OMP_NUM_THREADS=" + setting.count(pair[1]));
        default -> throw setting.unsupported("the resource " + FormatException.quote(pair[0]));
      }
    }
    int tasks = Math.max(1, shape.tasksPerNode);
    shape.coresPerTask = (cores + tasks - 1) / tasks;
  }

  /** To PBS, the last number of a time is always seconds. */
  private static long seconds(Directive.Setting setting, String time) {
    String[] parts = time.split(":", 3);
    long seconds = 0;
    for (String part : parts) {
      seconds = seconds * 60 + setting.count(part);
    }
    return seconds;
  }
}
