package dev.daybook.replay.source.pbs;

import dev.daybook.replay.source.log.LogReader;
import dev.daybook.replay.source.log.LoggedJob;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.format.FormatException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Follows each job through the log's records. A job that is run again is two attempts with one id.
 */
public final class PbsReader implements LogReader {
  private static final Pattern ID =
      Pattern.compile(
          "(?<short>(?<number>\\d{1,18})(?:\\[(?<index>\\d{0,9})]|-(?<torque>\\d{1,9}))?)(?:\\.(?<server>.+))?");

  /**
   * Records of reservations, licences, provisioning and checkpoints, and of changes that a later
   * record repeats.
   */
  private static final String NOT_NEEDED = "UYBFKkLPpCTuceas";

  private static final long QUARTER_HOUR = 900;
  private static final long DAY = 86_400;
  private static final int SIGNALLED = 256;

  /** A job that has not ended. */
  private static final class Open {
    final LoggedJob job = new LoggedJob();
    Place last;

    /** The stamp of its first record, which stands for its submission until a record gives that. */
    long queuedStamp = LoggedJob.NONE;

    boolean isRerun;
    long suspendedStamp = LoggedJob.NONE;
    long suspendedSeconds;
    long removedStamp = LoggedJob.NONE;

    Open(Place last) {
      this.last = last;
    }
  }

  private final Sink sink;
  private final Map<String, Open> open = new LinkedHashMap<>();

  /** How far the server's clock is ahead of UTC, once a record has given one instant both ways. */
  private @Nullable Long offset;

  private long lastStamp;
  private long unmatchedRemovals;
  private boolean hasRecords;

  public PbsReader(Sink sink) {
    this.sink = sink;
  }

  public static boolean recognises(String line) {
    return PbsRecord.HEAD.matcher(line).lookingAt();
  }

  @Override
  public void beginFile() {
    hasRecords = false;
  }

  @Override
  public void line(String text) {
    hasRecords |= recognises(text);
    if (!hasRecords) {
      return; // A title.
    }
    PbsRecord record = PbsRecord.parse(text);
    lastStamp = Math.max(lastStamp, record.stamp());
    if (NOT_NEEDED.indexOf(record.type()) >= 0) {
      return;
    }
    Matcher id = ID.matcher(record.id());
    if (!id.matches()) {
      throw new FormatException(FormatException.quote(record.id()) + " is not the id of a job");
    }
    // An array has records of its own, beside those of each of its jobs.
    if (!"".equals(id.group("index"))) {
      take(record, id);
    }
  }

  private void take(PbsRecord record, Matcher id) {
    switch (record.type()) {
      case 'Q' -> describe(record, id, "qtime");
      case 'S' -> start(record, describe(record, id, "start"));
      case 'E' -> end(record, describe(record, id, "end"));
      case 'R' -> rerun(record, id);
      case 'D' -> remove(record, "cancel", "deleted by " + record.text("requestor"));
      case 'A' -> remove(record, "abort", "aborted by the server");
      case 'M' -> remove(record, "cancel", "moved to another server");
      case 'z', 'r' -> pauseOrResume(record);
      default -> throw new FormatException("PBS has no record of type " + record.type());
    }
  }

  /**
   * Takes what a record says of its job. The key names the time that a record of its type is
   * written at.
   */
  private Open describe(PbsRecord record, Matcher id, String stampedKey) {
    long stamped = record.time(stampedKey);
    if (stamped >= 0 && Math.abs(record.stamp() - stamped) < DAY) {
      offset = Math.round((double) (record.stamp() - stamped) / QUARTER_HOUR) * QUARTER_HOUR;
    }
    Open known = open.getOrDefault(record.id(), new Open(sink.place()));
    LoggedJob job = known.job;
    record.describe(job);
    String index = id.group("index") != null ? id.group("index") : id.group("torque");
    job.sourceId = record.id();
    job.alias = id.group("short");
    job.cluster = Objects.requireNonNullElse(id.group("server"), "");
    job.number = Long.parseLong(id.group("number"));
    job.isInArray = index != null;
    job.index = index == null ? job.index : Integer.parseInt(index);
    long created = record.time("ctime") >= 0 ? record.time("ctime") : record.time("qtime");
    if (!known.isRerun && created >= 0) {
      job.submitted = created;
      job.eligible = record.values().containsKey("etime") ? record.time("etime") : created;
    }
    if (record.type() == 'Q' && known.queuedStamp < 0) {
      known.queuedStamp = record.stamp();
    }
    known.last = sink.place();
    open.put(record.id(), known);
    return known;
  }

  private long timeOf(long stamp) {
    return stamp
        - (offset != null
            ? offset
            : LocalZone.rules()
                .getOffset(LocalDateTime.ofEpochSecond(stamp, 0, ZoneOffset.UTC))
                .getTotalSeconds());
  }

  private void start(PbsRecord record, Open known) {
    record.place(known.job);
    long start = record.time("start");
    known.job.started =
        start >= 0 ? start : record.type() == 'S' ? timeOf(record.stamp()) : known.job.started;
  }

  private void end(PbsRecord record, Open known) {
    open.remove(record.id());
    start(record, known);
    LoggedJob job = known.job;
    job.ended = record.time("end") >= 0 ? record.time("end") : timeOf(record.stamp());
    job.cpuMicros = Math.max(0, record.seconds("resources_used.cput")) * 1_000_000;
    job.maxRssBytes = record.bytes("resources_used.mem");
    if (record.type() == 'R') {
      job.endWith("requeue", "it was run again");
    } else {
      readOutcome(record, job);
    }
    emit(known);
  }

  private static void readOutcome(PbsRecord record, LoggedJob job) {
    String text = record.text("exit_status");
    if (!text.matches("-?\\d{1,9}")) {
      throw new FormatException("it has no Exit_status, so it may be cut short");
    }
    int status = Integer.parseInt(text);
    // The two number their own failures differently, and only OpenPBS has vnodes.
    boolean isTorque = !record.values().containsKey("exec_vnode");
    boolean usedItsTime =
        job.limitSeconds > 0 && record.seconds("resources_used.walltime") >= job.limitSeconds;
    job.waitStatus =
        status < 0 ? (int) LoggedJob.NONE : status >= SIGNALLED ? status & 0x7F : status << 8;
    if (status == -29 || (isTorque && status == -11) || (status >= SIGNALLED && usedItsTime)) {
      job.endWith("timeout", "Exit_status=" + status);
    } else if (status == -26 || status == -27 || (isTorque && status == -10)) {
      job.endWith("oom", "Exit_status=" + status);
    } else if (status < 0 && job.exception.isEmpty()) {
      job.endWith("exec", "Exit_status=" + status);
    }
  }

  private void rerun(PbsRecord record, Matcher id) {
    Open ended = describe(record, id, "end");
    start(record, ended);
    if (ended.job.started >= 0) {
      end(record, ended);
      Open next = new Open(sink.place());
      next.isRerun = true;
      next.job.submitted = ended.job.ended;
      next.job.eligible = ended.job.ended;
      next.job.user = ended.job.user;
      next.job.bank = ended.job.bank;
      next.job.queue = ended.job.queue;
      next.job.name = ended.job.name;
      open.put(record.id(), next);
      describe(record, id, "end");
    }
  }

  /** A job that is running has an end record still to come. */
  private void remove(PbsRecord record, String exception, String why) {
    Open known = open.get(record.id());
    if (known == null) {
      unmatchedRemovals++;
      return;
    }
    known.job.endWith(exception, why);
    known.removedStamp = record.stamp();
    if (known.job.started < 0) {
      open.remove(record.id());
      known.job.ended = timeOf(record.stamp());
      emit(known);
    }
  }

  private void pauseOrResume(PbsRecord record) {
    Open known = open.get(record.id());
    if (known != null) {
      known.suspendedSeconds +=
          known.suspendedStamp < 0 ? 0 : timeOf(record.stamp()) - known.suspendedStamp;
      known.suspendedStamp = record.type() == 'z' ? timeOf(record.stamp()) : LoggedJob.NONE;
    }
  }

  private void emit(Open known) {
    LoggedJob job = known.job;
    if (job.submitted < 0) {
      job.knowsWait = known.queuedStamp >= 0;
      job.submitted =
          job.knowsWait ? timeOf(known.queuedStamp) : job.started >= 0 ? job.started : job.ended;
      job.eligible = job.submitted;
    }
    if (job.started >= 0) {
      long until =
          known.suspendedStamp >= 0
              ? known.suspendedStamp
              : job.ended >= 0 ? job.ended : timeOf(lastStamp);
      job.submitted = Math.min(job.submitted, job.started);
      job.ranSeconds = Math.max(0, until - job.started - known.suspendedSeconds);
    }
    sink.add(job);
  }

  @Override
  public void finish() {
    for (Open known : open.values()) {
      try {
        finish(known);
      } catch (FormatException e) {
        sink.leaveOut(known.last, e.getMessage());
      }
    }
    if (unmatchedRemovals > 0) {
      sink.note(
          unmatchedRemovals
              + " record(s) remove a job that had ended, or was queued before the log begins");
    }
  }

  private void finish(Open known) {
    LoggedJob job = known.job;
    if (known.removedStamp >= 0) {
      job.ended = timeOf(known.removedStamp);
    }
    boolean isOverdue =
        job.started >= 0
            && job.limitSeconds > 0
            && job.started + job.limitSeconds + known.suspendedSeconds + DAY < timeOf(lastStamp);
    if (job.ended < 0 && known.suspendedStamp < 0 && isOverdue) {
      throw new FormatException(
          "job "
              + job.sourceId
              + " has no end record, though its time ran out days before the log ends");
    }
    emit(known);
  }
}
