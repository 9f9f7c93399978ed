package dev.daybook.replay.usage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.HistoryExtent;
import dev.daybook.replay.rebuild.JournalHistory;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.rebuild.Origin;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.user.UserNames;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The answer to a query: a row for each group of jobs, and the split of the machine's time. */
public final class UsageReport implements UsageSink {
  public static final List<String> FIGURES =
      List.of(
          "jobs",
          "failed",
          "timeout",
          "canceled",
          "core_hours",
          "gpu_hours",
          "node_hours",
          "mean_wait",
          "cpu_efficiency",
          "memory_efficiency");

  /** In core-hours. The parts add up to the total. */
  public static final List<String> MACHINE_FIGURES =
      List.of("allocated", "idle", "down", "drained", "reserved", "unknown", "total");

  /** Far more than a row takes, since a backend answers from the heap that its jobs are in. */
  private static final long ROW_BYTES = 2048;

  /** A key that the query does not group by is empty. A user has a name, or else an id. */
  private record Group(
      String period, String user, long userid, String bank, String queue, String node) {}

  private final UsageQuery query;
  private final Origin origin;
  private final Predicate<Charge> wanted;
  private final Periods periods;
  private final Map<Group, UsageTotals> groups = new HashMap<>();
  private final SortedMap<String, double[]> coreSeconds = new TreeMap<>();
  private final long maxRows = Runtime.getRuntime().maxMemory() / ROW_BYTES;

  private UsageReport(UsageQuery query, Origin origin, Predicate<Charge> wanted) {
    this.query = query;
    this.origin = origin;
    this.wanted = wanted;
    this.periods = new Periods(query);
  }

  /**
   * Reads on past the end of the period, since how long a job ran may be recorded only later.
   *
   * @param last the last record to read
   */
  public static UsageReport of(
      History history, Until last, UsageQuery query, Predicate<Charge> wanted) throws IOException {
    UsageReport report = new UsageReport(query, history.origin(), wanted);
    UsageMeter jobs = new UsageMeter(report);
    MachineMeter machine = new MachineMeter(report);
    HistoryExtent extent = history.extent();
    // After a step of the clock, a date may stand for more than one stretch of the journal.
    Timestamp from =
        extent
            .clock()
            .newestFirst()
            .map(offsets -> query.since().minus(offsets.current()))
            .reduce(query.since(), Timestamp::min);
    State end =
        history.read(
            Until.time(from),
            last,
            history.origin().knowsNodeSizes() ? Observer.both(jobs, machine) : jobs);
    Timestamp now = Timestamp.max(end.time(), extent.end());
    jobs.chargeActiveJobs(now);
    machine.finish(now);
    if (history instanceof JournalHistory journal) {
      UsageSummaries.read(journal, jobs.span().afterSeq(), jobs.began(), query.since(), report);
    }
    return report;
  }

  @Override
  public void job(Charge job) {
    Map<String, UsageTotals.Part> parts = partsOf(job);
    if (!origin.knowsNodeSizes()) {
      parts.forEach(
          (period, part) ->
              machineIn(period)[CoreUse.ALLOCATED.index()] +=
                  part.seconds * (double) job.size().cores());
    }
    if (!wanted.test(job)) {
      return;
    }
    parts.forEach(
        (period, part) -> {
          if (query.keys().contains(UsageKey.NODE) && !job.hosts().isEmpty()) {
            job.hosts()
                .forEach(
                    use ->
                        totals(job, period, use.host()).add(job, part, 1, use.cores(), use.gpus()));
          } else {
            totals(job, period, "")
                .add(
                    job,
                    part,
                    job.size().nodes(),
                    (double) job.size().cores(),
                    (double) job.size().gpus());
          }
        });
  }

  /** A job is in each period in which it started, computed or ended. */
  private Map<String, UsageTotals.Part> partsOf(Charge job) {
    Map<String, UsageTotals.Part> parts = new HashMap<>();
    Function<String, UsageTotals.Part> in =
        period -> parts.computeIfAbsent(period, unused -> new UsageTotals.Part());
    for (Charge.Stretch stretch : job.stretches()) {
      periods.split(
          stretch, (period, seconds) -> in.apply(period).seconds += seconds * job.computingShare());
    }
    Timestamp start = job.stretches().isEmpty() ? Timestamp.NEVER : job.stretches().get(0).from();
    Optional.ofNullable(periods.labelAt(start)).map(in).ifPresent(part -> part.hasStart = true);
    // One that runs until midnight ends in the day before.
    Timestamp end =
        job.ended().isAfter(start) ? job.ended().minus(Duration.ofNanos(1000)) : job.ended();
    Optional.ofNullable(periods.labelAt(end)).map(in).ifPresent(part -> part.hasEnd = true);
    return parts;
  }

  private UsageTotals totals(Charge job, String period, String node) {
    boolean byUser = query.keys().contains(UsageKey.USER);
    Group group =
        new Group(
            period,
            byUser && job.user() != null ? job.user() : "",
            byUser && job.user() == null ? job.userid() : -1,
            query.keys().contains(UsageKey.BANK) ? job.bank() : "",
            query.keys().contains(UsageKey.QUEUE) ? job.queue() : "",
            node);
    if (groups.size() > maxRows) {
      throw new FormatException(
          "the answer has more than "
              + maxRows
              + " rows, which is all that memory allows; give fewer keys, or a shorter period");
    }
    return groups.computeIfAbsent(group, unused -> new UsageTotals());
  }

  @Override
  public void machine(Charge.Stretch stretch, long[] cores) {
    periods.split(
        stretch,
        (period, seconds) -> {
          double[] sums = machineIn(period);
          Arrays.setAll(sums, use -> sums[use] + seconds * (double) cores[use]);
        });
  }

  private double[] machineIn(String period) {
    return coreSeconds.computeIfAbsent(period, unused -> new double[CoreUse.values().length]);
  }

  /** In the order of time, and within a period the largest first. */
  public Stream<ObjectNode> rows() {
    UserNames.learn(groups.keySet().stream().map(Group::userid).filter(userid -> userid >= 0));
    return groups.entrySet().stream()
        .sorted(
            Comparator.comparing((Map.Entry<Group, UsageTotals> row) -> row.getKey().period)
                .thenComparingDouble(row -> -row.getValue().coreSeconds())
                .thenComparing(row -> row.getKey().toString()))
        .toList()
        .stream()
        .map(row -> row.getValue().describe(keysOf(row.getKey())));
  }

  private ObjectNode keysOf(Group group) {
    ObjectNode row = Json.object();
    for (UsageKey key : query.keys()) {
      switch (key) {
        case USER -> row.put("user", group.userid < 0 ? group.user : UserNames.of(group.userid));
        case BANK -> row.put("bank", group.bank);
        case QUEUE -> row.put("queue", group.queue);
        case NODE -> row.put("node", group.node);
        case DAY, MONTH -> periods.describe(group.period, key, row);
      }
    }
    return row;
  }

  /**
   * One for each day or month, if the query has those keys. A figure that the source cannot tell is
   * null.
   */
  public Stream<ObjectNode> machineRows() {
    return coreSeconds.entrySet().stream()
        .map(
            period -> {
              ObjectNode row = Json.object();
              query.keys().stream()
                  .filter(UsageKey::isOfTime)
                  .forEach(key -> periods.describe(period.getKey(), key, row));
              MACHINE_FIGURES.forEach(row::putNull);
              double[] sums = period.getValue();
              if (!origin.knowsNodeSizes()) {
                return row.put("allocated", sums[CoreUse.ALLOCATED.index()] / UsageTotals.HOUR);
              }
              Stream.of(CoreUse.values())
                  .forEach(use -> row.put(use.label(), sums[use.index()] / UsageTotals.HOUR));
              row.put("unknown", 0.0).put("total", Arrays.stream(sums).sum() / UsageTotals.HOUR);
              return origin.knowsDownTimes()
                  ? row
                  : row.put("unknown", row.path("idle").asDouble() + row.path("down").asDouble())
                      .putNull("idle")
                      .putNull("down");
            });
  }
}
