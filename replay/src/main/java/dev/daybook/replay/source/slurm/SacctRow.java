package dev.daybook.replay.source.slurm;

import static java.util.Objects.requireNonNull;

import dev.daybook.replay.source.log.LogValues;
import dev.daybook.replay.source.log.LoggedJob;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.Sizes;
import java.time.zone.ZoneRules;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** One row's values, read as Slurm means them. A refusal names the column. */
record SacctRow(SacctLayout layout, List<String> values) {
  private static final long MAX_COUNT = Integer.MAX_VALUE;
  private static final long MAX_U32 = 0xFFFF_FFFFL;

  /** Slurm's flag in a number of megabytes that is for each CPU. Some versions print it. */
  private static final long PER_CPU_BYTES = 1L << 31 << 20;

  private static final Set<String> NO_VALUE =
      Set.of("", "unknown", "none", "none assigned", "invalid", "partition_limit", "n/a");
  private static final Set<String> ACTIVE =
      Set.of(
          "PENDING",
          "RUNNING",
          "SUSPENDED",
          "CONFIGURING",
          "COMPLETING",
          "STOPPED",
          "SIGNALING",
          "STAGE_OUT",
          "REQUEUE_HOLD",
          "REQUEUE_FED",
          "RESV_DEL_HOLD",
          "SPECIAL_EXIT");

  /** The exception that each state of a job that has ended stands for. */
  private static final Map<String, String> EXCEPTIONS =
      Map.ofEntries(
          Map.entry("COMPLETED", ""),
          Map.entry("FAILED", ""),
          Map.entry("CANCELLED", "cancel"),
          Map.entry("REVOKED", "cancel"),
          Map.entry("TIMEOUT", "timeout"),
          Map.entry("DEADLINE", "timeout"),
          Map.entry("OUT_OF_MEMORY", "oom"),
          Map.entry("NODE_FAIL", "node-failure"),
          Map.entry("BOOT_FAIL", "node-failure"),
          Map.entry("PREEMPTED", "preempt"),
          Map.entry("REQUEUED", "requeue"),
          Map.entry("RESIZING", "resize"));

  /** The first of some columns that has a value, or empty. */
  String text(SacctColumn... columns) {
    for (SacctColumn column : columns) {
      String text = layout.get(values, column);
      if (!text.isEmpty()) {
        return text;
      }
    }
    return "";
  }

  /** {@link LoggedJob#NONE} if it has no value. */
  private long read(SacctColumn column, ToLongFunction<String> parser) {
    String text = text(column);
    try {
      return hasValue(text) ? parser.applyAsLong(text) : LoggedJob.NONE;
    } catch (FormatException e) {
      throw new FormatException(column.heading + ": " + e.getMessage());
    }
  }

  private static boolean hasValue(String text) {
    return !text.isEmpty()
        && (Character.isDigit(text.charAt(0)) || !NO_VALUE.contains(text.toLowerCase(Locale.ROOT)));
  }

  /** All but its id. */
  LoggedJob toJob(ZoneRules zone) {
    LoggedJob job = new LoggedJob();
    job.cluster = text(SacctColumn.CLUSTER);
    job.user = text(SacctColumn.USER);
    job.userid = read(SacctColumn.UID, uid -> LogValues.count(uid, MAX_U32));
    job.bank = text(SacctColumn.ACCOUNT);
    job.queue = text(SacctColumn.PARTITION);
    job.name = text(SacctColumn.JOB_NAME);
    job.priority = read(SacctColumn.PRIORITY, priority -> LogValues.count(priority, MAX_U32));
    job.limitSeconds = limitSeconds();
    job.cpuMicros = cpuMicros();
    job.maxRssBytes = maxRssBytes();
    readLife(job, zone);
    readSize(job);
    return job;
  }

  long cpuMicros() {
    return Math.max(
        0, read(SacctColumn.TOTAL_CPU, span -> Math.round(LogValues.seconds(span) * 1e6)));
  }

  long maxRssBytes() {
    return Math.max(0, read(SacctColumn.MAX_RSS, Sizes::parseBytes));
  }

  private long limitSeconds() {
    if (text(SacctColumn.TIMELIMIT, SacctColumn.TIMELIMIT_RAW).equalsIgnoreCase("UNLIMITED")) {
      return 0;
    }
    return layout.has(SacctColumn.TIMELIMIT)
        ? read(SacctColumn.TIMELIMIT, span -> (long) LogValues.seconds(span))
        : read(SacctColumn.TIMELIMIT_RAW, minutes -> 60 * LogValues.count(minutes, MAX_U32));
  }

  private void readLife(LoggedJob job, ZoneRules zone) {
    ToLongFunction<String> time = text -> LogValues.time(text, zone);
    String state = text(SacctColumn.STATE).split(" ", 2)[0].toUpperCase(Locale.ROOT);
    if (!ACTIVE.contains(state) && !EXCEPTIONS.containsKey(state)) {
      throw new FormatException(
          "State: " + FormatException.quote(text(SacctColumn.STATE)) + " is not one of Slurm's");
    }
    job.submitted = read(SacctColumn.SUBMIT, time);
    if (job.submitted < 0) {
      throw new FormatException("Submit: it has no time");
    }
    job.eligible =
        layout.has(SacctColumn.ELIGIBLE) ? read(SacctColumn.ELIGIBLE, time) : job.submitted;
    long start = read(SacctColumn.START, time);
    long end = read(SacctColumn.END, time);
    job.ranSeconds =
        layout.has(SacctColumn.ELAPSED)
            ? read(SacctColumn.ELAPSED, span -> (long) LogValues.seconds(span))
            : read(SacctColumn.ELAPSED_RAW, seconds -> LogValues.count(seconds, MAX_U32));
    // Slurm gives a job that is cancelled in the queue that instant as its start.
    boolean hadNoNodes =
        layout.has(SacctColumn.NODE_LIST)
            ? !hasValue(text(SacctColumn.NODE_LIST))
            : state.equals("CANCELLED");
    boolean ran =
        start >= 0
            && !state.equals("PENDING")
            && !(hadNoNodes && job.ranSeconds <= 0 && end <= start);
    if (ran) {
      job.started = start;
      job.submitted = Math.min(job.submitted, start);
    } else if (job.ranSeconds > 0) {
      throw new FormatException("it has an Elapsed time, but did not start");
    }
    if (EXCEPTIONS.containsKey(state)) {
      // Elapsed is right in any time zone, which the other two are not across a change of the
      // clocks.
      job.ended = Math.max(Math.max(end, job.submitted), start + Math.max(0, job.ranSeconds));
      readOutcome(job, state);
    }
  }

  private void readOutcome(LoggedJob job, String state) {
    job.endWith(requireNonNull(EXCEPTIONS.get(state)), text(SacctColumn.STATE));
    job.waitStatus = (int) read(SacctColumn.EXIT_CODE, SacctRow::waitStatus);
    if (state.equals("COMPLETED")) {
      job.waitStatus = 0;
      // It may have ended within the second in which it began.
      job.started = job.started < 0 ? job.ended : job.started;
    } else if (state.equals("FAILED") && job.waitStatus == 0) {
      job.waitStatus = (int) LoggedJob.NONE;
    }
  }

  /**
   * Of {@code CODE:SIGNAL}. For a job that ran out of memory, Slurm puts 125 in the signal's place.
   */
  private static long waitStatus(String exitCode) {
    String[] parts = exitCode.split(":", 2);
    long signal = parts.length == 1 ? 0 : LogValues.count(parts[1], 255);
    return signal > 64
        ? LoggedJob.NONE
        : signal > 0 ? signal : (LogValues.count(parts[0], MAX_U32) & 0xFF) << 8;
  }

  private void readSize(LoggedJob job) {
    Map<String, String> tres = pairs(text(SacctColumn.ALLOC_TRES, SacctColumn.REQ_TRES), '=');
    job.hosts =
        job.started >= 0 && hasValue(text(SacctColumn.NODE_LIST))
            ? text(SacctColumn.NODE_LIST)
            : "";
    job.nodes = (int) firstCount(tres.get("node"), SacctColumn.NNODES, SacctColumn.ALLOC_NODES);
    job.cores =
        firstCount(
            tres.get("cpu"), SacctColumn.NCPUS, SacctColumn.ALLOC_CPUS, SacctColumn.REQ_CPUS);
    if (job.nodes == 0 && !job.hosts.isEmpty()) {
      job.nodes = Hostlist.expand(job.hosts).size();
    }
    if (job.cores == 0 && job.ranSeconds > 0) {
      throw new FormatException("it ran, but has no count of CPUs");
    }
    if (!tres.isEmpty()) {
      job.gpus = gpus(tres, "gres/gpu");
    } else if (layout.has(SacctColumn.ALLOC_GRES) || layout.has(SacctColumn.REQ_GRES)) {
      long each = gpus(pairs(text(SacctColumn.ALLOC_GRES, SacctColumn.REQ_GRES), ':'), "gpu");
      job.gpus = text(SacctColumn.ALLOC_GRES).isEmpty() ? each * Math.max(1, job.nodes) : each;
    }
    String memory = tres.get("mem");
    job.memoryBytes =
        memory != null
            ? megabytesUnlessSaid(memory)
            : Math.max(0, read(SacctColumn.REQ_MEM, text -> requestedMemory(text, job)));
  }

  /** Slurm rounds a large count in a column to K, and never in its list of resources. */
  private long firstCount(@Nullable String exact, SacctColumn... columns) {
    for (SacctColumn column : columns) {
      long count = read(column, text -> exact != null && text.endsWith("K") ? 0 : count(text));
      if (count > 0) {
        return count;
      }
    }
    return exact == null ? 0 : count(exact);
  }

  private static long count(String text) {
    String least =
        text.contains("-") && !text.startsWith("-") ? text.substring(0, text.indexOf('-')) : text;
    return LogValues.count(
        least.endsWith("K")
            ? Long.toString(Sizes.parseBytes(least))
            : least.endsWith(".0") ? least.substring(0, least.length() - 2) : least,
        MAX_COUNT);
  }

  /** A list gives the total, or else only the number of each type. */
  private static long gpus(Map<String, String> resources, String name) {
    String total = resources.get(name);
    return total != null
        ? count(total)
        : resources.entrySet().stream()
            .filter(each -> each.getKey().startsWith(name + ":"))
            .mapToLong(each -> count(each.getValue()))
            .sum();
  }

  private static Map<String, String> pairs(String list, char between) {
    Map<String, String> pairs = new HashMap<>();
    for (String pair : list.split(",", -1)) {
      int at = pair.lastIndexOf(between);
      if (at > 0) {
        pairs.put(pair.substring(0, at).toLowerCase(Locale.ROOT), pair.substring(at + 1));
      }
    }
    return pairs;
  }

  /** A final n means for each node, and c for each CPU. */
  private static long requestedMemory(String text, LoggedJob job) {
    char per = Character.toLowerCase(text.charAt(text.length() - 1));
    long bytes =
        megabytesUnlessSaid("nc?".indexOf(per) < 0 ? text : text.substring(0, text.length() - 1));
    boolean isFlagged = bytes >= PER_CPU_BYTES;
    double count = isFlagged || per == 'c' ? job.cores : per == 'n' ? Math.max(1, job.nodes) : 1;
    return (long) (count * (double) (isFlagged ? bytes - PER_CPU_BYTES : bytes));
  }

  private static long megabytesUnlessSaid(String size) {
    return Sizes.parseBytes(
        !size.isEmpty() && Character.isDigit(size.charAt(size.length() - 1)) ? size + "M" : size);
  }
}
