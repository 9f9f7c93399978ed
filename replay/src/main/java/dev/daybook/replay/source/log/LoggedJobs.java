package dev.daybook.replay.source.log;

import dev.daybook.replay.source.input.MemoryBudget;
import dev.daybook.statemachine.codec.Decoder;
import dev.daybook.statemachine.codec.Encoder;
import dev.daybook.statemachine.codec.ResourceCodec;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.JobId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Every job of a log, packed. A log is not in the order of submission, so all must be read before
 * any event is made.
 *
 * <p>A job's id is made of its submission time and its own number, so it is the same in every log
 * that has the job, and ids rise with time as Flux's do.
 */
final class LoggedJobs {
  private static final int NUMBER_BITS = 26;
  private static final int ATTEMPT_BITS = 4;

  /** Keeps the jobs of an array apart from the jobs that were numbered next. */
  private static final long ARRAY_SPREAD = 40_009;

  private static final long YEAR_2200 = 7_258_118_400L;
  private static final int ROW_BYTES = 48;
  private static final int WORD_BYTES = 120;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Row(long id, byte[] packed) {}

  private final MemoryBudget budget = new MemoryBudget();
  private final Encoder out = new Encoder(256);

  /** Texts that many jobs share, each kept once. */
  private final List<String> words = new ArrayList<>();

  private final Map<String, Integer> wordNumbers = new HashMap<>();
  private final Set<String> hostlists = new HashSet<>();
  private final Set<String> hosts = new HashSet<>();
  private final Set<String> clusters = new HashSet<>();
  private List<Row> rows = new ArrayList<>();
  private Consumer<LoggedJob> completion = job -> {};

  void add(LoggedJob job) {
    if (job.submitted < 0
        || Math.max(Math.max(job.submitted, job.ended), job.started + job.ranSeconds)
            >= YEAR_2200) {
      throw new FormatException("its times are not between 1970 and 2200");
    }
    if (!hostlists.contains(job.hosts)) {
      for (String host : Hostlist.expand(job.hosts)) {
        if (hosts.size() > ResourceCodec.MAX_RANK && !hosts.contains(host)) {
          throw new FormatException("the log names more than " + hosts.size() + " hosts");
        }
        budget.charge(hosts.add(host) ? WORD_BYTES : 0);
      }
      hostlists.add(job.hosts);
    }
    if (!job.cluster.isEmpty()) {
      clusters.add(job.cluster);
    }
    long serial = job.index < 0 ? job.number : job.number * ARRAY_SPREAD + job.index;
    byte[] packed = pack(job);
    budget.charge((long) ROW_BYTES + packed.length);
    rows.add(
        new Row(
            (job.submitted << NUMBER_BITS | Math.floorMod(serial, 1 << NUMBER_BITS))
                << ATTEMPT_BITS,
            packed));
  }

  /**
   * Sorts the jobs, and gives each an id of its own. Returns how many rows only repeated another.
   */
  long settle(Consumer<LoggedJob> complete) {
    completion = complete;
    List<Row> all = rows;
    all.sort(Comparator.comparingLong(Row::id));
    rows = new ArrayList<>(all.size());
    long lastId = 0;
    for (int from = 0, to; from < all.size(); from = to) {
      for (to = from + 1; to < all.size() && all.get(to).id == all.get(from).id; ) {
        to++;
      }
      for (Row row : distinct(all.subList(from, to))) {
        lastId = Math.max(lastId + 1, row.id);
        rows.add(lastId == row.id ? row : new Row(lastId, row.packed));
      }
    }
    return (long) all.size() - rows.size();
  }

  /**
   * Logs of adjoining periods both have the jobs that span the two. The row that tells most is
   * kept.
   */
  private List<Row> distinct(List<Row> alike) {
    Map<String, TreeMap<Long, Row>> attemptsByJob = new LinkedHashMap<>();
    for (Row row : alike) {
      LoggedJob job = unpack(row);
      attemptsByJob
          .computeIfAbsent(
              clusters.size() > 1 ? job.cluster + " " + job.sourceId : job.sourceId,
              unused -> new TreeMap<>())
          .merge(
              job.started, row, (known, other) -> unpack(known).ended > job.ended ? known : other);
    }
    List<Row> kept = new ArrayList<>(1);
    for (TreeMap<Long, Row> byStart : attemptsByJob.values()) {
      kept.addAll((byStart.size() > 1 ? byStart.tailMap(LoggedJob.NONE, false) : byStart).values());
    }
    return kept;
  }

  int size() {
    return rows.size();
  }

  JobId id(int place) {
    return new JobId(rows.get(place).id);
  }

  LoggedJob get(int place) {
    return unpack(rows.get(place));
  }

  Set<String> hosts() {
    return hosts;
  }

  /** The latest first. */
  List<JobId> idsOf(String sourceId) {
    List<JobId> ids = new ArrayList<>();
    for (int place = rows.size() - 1; place >= 0; place--) {
      Decoder in = new Decoder(rows.get(place).packed);
      String shown = in.text();
      String alias = in.text();
      if (shown.equals(sourceId) || (!alias.isEmpty() && alias.equals(sourceId))) {
        ids.add(id(place));
      }
    }
    return ids;
  }

  private byte[] pack(LoggedJob job) {
    out.truncate(0);
    out.text(job.sourceId).text(job.alias).text(job.name);
    Stream.of(job.cluster, job.user, job.bank, job.queue, job.hosts, job.exception, job.note)
        .forEach(word -> out.unsigned(numberOf(word)));
    LongStream.of(
            job.number,
            job.index,
            job.userid,
            job.priority,
            job.submitted,
            job.eligible,
            job.started,
            job.ended,
            job.ranSeconds,
            job.limitSeconds,
            job.nodes,
            job.cores,
            job.gpus,
            job.memoryBytes,
            job.waitStatus,
            job.cpuMicros,
            job.maxRssBytes)
        .forEach(out::signed);
    return out.flag(job.isInArray)
        .flag(job.knowsWait)
        .list(job.coresByHost, (to, cores) -> to.unsigned(cores))
        .toByteArray();
  }

  private int numberOf(String word) {
    return wordNumbers.computeIfAbsent(
        word,
        unused -> {
          budget.charge((long) WORD_BYTES + word.length());
          words.add(word);
          return words.size() - 1;
        });
  }

  private LoggedJob unpack(Row row) {
    Decoder in = new Decoder(row.packed);
    LoggedJob job = new LoggedJob();
    job.sourceId = in.text();
    job.alias = in.text();
    job.name = in.text();
    job.cluster = words.get(in.unsignedInt());
    job.user = words.get(in.unsignedInt());
    job.bank = words.get(in.unsignedInt());
    job.queue = words.get(in.unsignedInt());
    job.hosts = words.get(in.unsignedInt());
    job.exception = words.get(in.unsignedInt());
    job.note = words.get(in.unsignedInt());
    job.number = in.signed();
    job.index = in.signedInt();
    job.userid = in.signed();
    job.priority = in.signed();
    job.submitted = in.signed();
    job.eligible = in.signed();
    job.started = in.signed();
    job.ended = in.signed();
    job.ranSeconds = in.signed();
    job.limitSeconds = in.signed();
    job.nodes = in.signedInt();
    job.cores = in.signed();
    job.gpus = in.signed();
    job.memoryBytes = in.signed();
    job.waitStatus = in.signedInt();
    job.cpuMicros = in.signed();
    job.maxRssBytes = in.signed();
    job.isInArray = in.flag();
    job.knowsWait = in.flag();
    job.coresByHost = in.list(Decoder::unsignedInt);
    completion.accept(job);
    return job;
  }
}
