package dev.daybook.backend.standalone.process;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Sizes;
import dev.daybook.statemachine.jobspec.TimeWarning;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;

/**
 * The options of Flux's job shell that a jobspec carries. Reading them refuses, by name, any that
 * this host's executor cannot honour.
 */
public final class ShellOptions {
  private static final String[] LIMITS = {
    "as",
    "core",
    "cpu",
    "data",
    "fsize",
    "locks",
    "memlock",
    "msgqueue",
    "nice",
    "nofile",
    "nproc",
    "ofile",
    "rss",
    "rtprio",
    "rttime",
    "sigpending",
    "stack"
  };
  private static final Set<String> HONOURED =
      Set.of(
          "cpu-affinity",
          "gpu-affinity",
          "env-expand",
          "per-resource",
          "input",
          "output",
          "pty",
          "pty-size",
          "rlimit",
          "umask",
          "signal",
          "oom",
          "exit-on-error",
          "exit-timeout",
          "nosetpgrp");

  /** For each of these, the values that ask for nothing more than we do. */
  private static final Map<String, Set<String>> DEFAULTS =
      Map.of(
          "mpi",
          Set.of("none"),
          "pmi",
          Set.of("off", "none"),
          "verbose",
          Set.of("0"),
          "taskmap",
          Set.of("block"));

  private final Map<String, Long> limits = new TreeMap<>();
  private final Fields options;
  private final Fields output;
  private final Optional<IdSet> terminals;
  private final boolean isInteractive;

  /** Throws a {@link FormatException} for an option that is malformed, or is not honoured. */
  public ShellOptions(JsonNode jobspec) {
    options =
        Fields.of(jobspec, "")
            .optionalObject("attributes")
            .optionalObject("system")
            .optionalObject("shell")
            .optionalObject("options");
    options.keys().forEach(this::requireHonoured);
    output = options.optionalObject("output");
    Fields rlimit = options.optionalObject("rlimit");
    rlimit.allowOnly(LIMITS);
    rlimit
        .keys()
        .forEach(
            name ->
                limits.put(
                    name.equals("ofile") ? "nofile" : name,
                    rlimit.integer(name, -1, Long.MAX_VALUE)));
    Fields pty =
        options.node().path("pty").isObject()
            ? options.object("pty")
            : Fields.of(Json.object(), "");
    pty.allowOnly("ranks", "interactive", "capture");
    isInteractive = isOn(pty, "interactive");
    terminals = options.has("pty") ? ranksOf(pty, isInteractive) : Optional.of(IdSet.EMPTY);
    checkStreams();
    checkTheRest(pty);
  }

  private void requireHonoured(String key) {
    JsonNode value = options.node().path(key);
    String text = key.equals("taskmap") ? value.path("scheme").asText() : value.asText();
    if (!HONOURED.contains(key) && !DEFAULTS.getOrDefault(key, Set.of()).contains(text)) {
      throw options.error(
          key, "a standalone backend cannot honour this shell option; leave it out");
    }
  }

  /** Empty for all. */
  private static Optional<IdSet> ranksOf(Fields pty, boolean isInteractive) {
    String ranks = pty.node().path("ranks").asText(isInteractive ? "0" : "all");
    return ranks.equals("all")
        ? Optional.empty()
        : Optional.of(IdSet.parse(ranks).union(isInteractive ? IdSet.of(0) : IdSet.EMPTY));
  }

  private void checkStreams() {
    Fields input = options.optionalObject("input");
    input.allowOnly("stdin");
    input.optionalObject("stdin").allowOnly("type", "path");
    requireOneOf(input.optionalObject("stdin"), "type", "service", "file");
    output.allowOnly("stdout", "stderr", "mode", "limit", "batch-timeout");
    requireOneOf(output, "mode", "truncate", "append");
    for (OutputStreamKind kind : OutputStreamKind.values()) {
      // Output is passed on as it comes, which satisfies any buffer and any batch timeout.
      Fields stream = output.optionalObject(kind.label());
      stream.allowOnly("type", "path", "label", "buffer");
      requireOneOf(stream, "type", "kvs", "file");
    }
  }

  /** Reads each of the other options once, so that none can fail at the launch. */
  private void checkTheRest(Fields pty) {
    requireOneOf(options, "cpu-affinity", "on", "off", "per-task");
    requireOneOf(options, "gpu-affinity", "on", "off", "per-task");
    if (pty.has("capture") && !isOn(pty, "capture") && !isInteractive) {
      throw pty.error("capture", "a terminal that nobody attaches to is always captured");
    }
    options.optionalObject("oom").allowOnly("adjust");
    var unused =
        List.of(
            TimeWarning.read(options),
            umask(),
            oomAdjustment(),
            terminalSize(),
            exitTimeoutMillis(),
            outputLimitBytes());
  }

  private static void requireOneOf(Fields fields, String key, String... choices) {
    if (fields.has(key) && !List.of(choices).contains(fields.text(key))) {
      throw fields.expected(key, String.join(" or ", choices));
    }
  }

  /** Flux's clients write a switch as a number or as a boolean. */
  private static boolean isOn(Fields fields, String key) {
    return fields.node().path(key).asBoolean();
  }

  /** Soft limits by name, with -1 for none. */
  Map<String, Long> limits() {
    return limits;
  }

  OptionalLong umask() {
    return options.has("umask")
        ? OptionalLong.of(options.integer("umask", 0, 0777))
        : OptionalLong.empty();
  }

  /** Only root could lower it, so a job may only raise it. */
  OptionalLong oomAdjustment() {
    Fields oom = options.optionalObject("oom");
    return oom.has("adjust")
        ? OptionalLong.of(oom.integer("adjust", 0, 1000))
        : OptionalLong.empty();
  }

  boolean hasTerminal(int task) {
    return terminals.map(ranks -> ranks.contains(task)).orElse(true);
  }

  /** Whether a client may attach to the first task's terminal. */
  boolean isInteractive() {
    return isInteractive;
  }

  /** The rows and columns until a client sends its own. */
  String terminalSize() {
    Fields size = options.optionalObject("pty-size");
    return size.integer("rows", 0, 0xFFFF, 25) + " " + size.integer("cols", 0, 0xFFFF, 80);
  }

  boolean appends() {
    return output.text("mode", "").equals("append");
  }

  boolean labels() {
    return isOn(output.optionalObject("stdout"), "label")
        || isOn(output.optionalObject("stderr"), "label");
  }

  boolean exitsOnError() {
    return isOn(options, "exit-on-error");
  }

  /** 0 for none. */
  long exitTimeoutMillis() {
    JsonNode value = options.node().path("exit-timeout");
    if (value.isMissingNode() || value.asText().equals("none")) {
      return 0;
    }
    double seconds =
        value.isTextual()
            ? options.parse("exit-timeout", Fsd::parseSeconds)
            : options.number("exit-timeout");
    return Double.isInfinite(seconds)
        ? 0
        : Math.max(1, (long) (Math.min(seconds, Integer.MAX_VALUE) * 1000));
  }

  /** 0 for none. */
  long outputLimitBytes() {
    return output.node().path("limit").isTextual()
        ? output.parse("limit", Sizes::parseBytes)
        : output.integer("limit", 0, Long.MAX_VALUE, 0);
  }
}
