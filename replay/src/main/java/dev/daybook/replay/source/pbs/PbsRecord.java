package dev.daybook.replay.source.pbs;

import dev.daybook.replay.source.log.LogValues;
import dev.daybook.replay.source.log.LoggedJob;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Sizes;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One line of the log: {@code MM/DD/YYYY HH:MM:SS;TYPE;ID;key=value ...}.
 *
 * @param stamp the server's local time, counted as if it were UTC
 */
record PbsRecord(long stamp, char type, String id, Map<String, String> values) {
  static final Pattern HEAD =
      Pattern.compile(
          "(\\d\\d?)/(\\d\\d?)/(\\d{4}) (\\d\\d?:\\d\\d:\\d\\d)(?:\\.\\d+)?;([A-Za-z]);([^;]*);?");
  private static final long MAX_COUNT = Integer.MAX_VALUE;
  private static final Pattern NODES_GPUS =
      Pattern.compile("(?:(\\d{1,9})|[^:]*)(?::.*)?:gpus=(\\d{1,9}).*");

  static PbsRecord parse(String line) {
    Matcher head = HEAD.matcher(line);
    if (!head.lookingAt()) {
      throw new FormatException("expected MM/DD/YYYY HH:MM:SS;TYPE;ID;key=value ...");
    }
    String stamp = head.group(3) + "-" + head.group(1) + "-" + head.group(2) + "T" + head.group(4);
    return new PbsRecord(
        LogValues.time(stamp, ZoneOffset.UTC.getRules()),
        head.group(5).charAt(0),
        head.group(6).strip(),
        values(line, head.end()));
  }

  /**
   * A value may be quoted, and may hold equals signs. Words with none are a message, and are passed
   * over.
   */
  private static Map<String, String> values(String line, int start) {
    Map<String, String> values = new HashMap<>();
    for (int at = start, end; at < line.length(); at = end + 1) {
      end = indexOrEnd(line, ' ', at);
      int equals = at;
      while (equals < end && line.charAt(equals) != '=') {
        equals++;
      }
      if (equals < end) {
        boolean isQuoted =
            equals + 1 < end && (line.charAt(equals + 1) == '"' || line.charAt(equals + 1) == '\'');
        end = isQuoted ? indexOrEnd(line, line.charAt(equals + 1), equals + 2) : end;
        values.putIfAbsent(
            line.substring(at, equals).toLowerCase(Locale.ROOT),
            line.substring(equals + (isQuoted ? 2 : 1), end));
      }
    }
    return values;
  }

  private static int indexOrEnd(String line, char wanted, int from) {
    int at = line.indexOf(wanted, from);
    return at < 0 ? line.length() : at;
  }

  /** The first of some keys that is there, or empty. */
  String text(String... keys) {
    return Stream.of(keys).map(values::get).filter(Objects::nonNull).findFirst().orElse("");
  }

  /** {@link LoggedJob#NONE} if the key is absent. */
  long read(String key, ToLongFunction<String> parser) {
    try {
      return text(key).isEmpty() ? LoggedJob.NONE : parser.applyAsLong(text(key));
    } catch (FormatException e) {
      throw new FormatException(key + ": " + e.getMessage());
    }
  }

  /** PBS writes 0 for a time that has not come. */
  long time(String key) {
    long seconds = read(key, text -> LogValues.count(text, Long.MAX_VALUE));
    return seconds == 0 ? LoggedJob.NONE : seconds;
  }

  long seconds(String key) {
    return read(
        key,
        text ->
            text.contains(":")
                ? (long) LogValues.seconds(text)
                : LogValues.count(text, Long.MAX_VALUE >> 20));
  }

  /** A size may be in words, of eight bytes. */
  long bytes(String key) {
    return Math.max(
        0,
        read(
            key,
            text ->
                text.matches("(?i).*w")
                    ? 8 * Sizes.parseBytes(text.substring(0, text.length() - 1))
                    : Sizes.parseBytes(text)));
  }

  /**
   * Copies in what the record says of the job's owner and request. Torque's first record has only
   * the queue.
   */
  void describe(LoggedJob job) {
    job.queue = values.getOrDefault("queue", job.queue);
    if (!values.containsKey("user")) {
      return;
    }
    job.user = text("user");
    job.name = text("jobname");
    job.bank = text("account", "project").replace("_pbs_project_default", "");
    job.limitSeconds = seconds("resource_list.walltime");
    job.memoryBytes = bytes("resource_list.mem");
    job.nodes = (int) Math.max(0, count("resource_list.nodect"));
    job.cores = Math.max(0, count("resource_list.ncpus"));
    job.gpus = gpus();
  }

  private long count(String key) {
    return read(key, text -> LogValues.count(text, MAX_COUNT));
  }

  private long gpus() {
    if (values.containsKey("resource_list.ngpus")) {
      return count("resource_list.ngpus");
    }
    if (values.containsKey("exec_gpus")) {
      return slotsByHost(text("exec_gpus")).values().stream().mapToLong(Integer::longValue).sum();
    }
    return Stream.of(text("resource_list.nodes").split("\\+", -1))
        .map(NODES_GPUS::matcher)
        .filter(Matcher::matches)
        .mapToLong(
            chunk ->
                Long.parseLong(Objects.requireNonNullElse(chunk.group(1), "1"))
                    * Long.parseLong(chunk.group(2)))
        .sum();
  }

  /** Copies in where the job runs. */
  void place(LoggedJob job) {
    Map<String, Integer> cores = slotsByHost(text("exec_host"));
    if (cores.isEmpty()) {
      return;
    }
    long total = cores.values().stream().mapToLong(Integer::longValue).sum();
    job.hosts = String.join(",", cores.keySet());
    job.nodes = cores.size();
    // Torque lists one slot for a job that asked for its cores with ncpus.
    job.coresByHost = total >= job.cores ? List.copyOf(cores.values()) : List.of();
    job.cores = Math.max(total, job.cores);
  }

  /** Of {@code h/7+h/6}, {@code h/0*13} or {@code h/0-3,5}. */
  private static Map<String, Integer> slotsByHost(String list) {
    Map<String, Integer> slots = new LinkedHashMap<>();
    for (String entry : list.isEmpty() ? new String[0] : list.split("\\+", -1)) {
      String[] hostAndSlots = entry.split("/", 2);
      if (!hostAndSlots[0].matches("[\\w.-]{1,255}")) {
        throw new FormatException(FormatException.quote(entry) + " is not a host and its slots");
      }
      String which = hostAndSlots.length == 1 ? "0" : hostAndSlots[1];
      int star = which.indexOf('*');
      int count =
          star >= 0
              ? (int) LogValues.count(which.substring(star + 1), 1 << 20)
              : Math.min(1 << 20, IdSet.parse(which).size());
      slots.merge(hostAndSlots[0], count, (some, more) -> Math.min(1 << 30, some + more));
    }
    return slots;
  }
}
