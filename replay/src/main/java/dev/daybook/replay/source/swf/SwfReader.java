package dev.daybook.replay.source.swf;

import dev.daybook.replay.source.log.LogReader;
import dev.daybook.replay.source.log.LoggedJob;
import dev.daybook.statemachine.format.FormatException;

/**
 * Reads a trace as a history. Users, groups and queues are only numbers in it, and a group is taken
 * for a bank.
 */
public final class SwfReader implements LogReader {
  private static final long COMPLETED = 1;
  private static final long CANCELLED = 5;

  private final Sink sink;
  private SwfHeader header = new SwfHeader();

  public SwfReader(Sink sink) {
    this.sink = sink;
  }

  @Override
  public void beginFile() {
    header = new SwfHeader();
  }

  @Override
  public void line(String text) {
    SwfRow row = SwfRow.parse(text, header);
    // Statuses 2 to 4 are the parts of a job that was swapped out, which has a row for the whole
    // too.
    if (row != null && !(row.status() >= 2 && row.status() <= 4)) {
      sink.add(jobOf(row));
    }
  }

  private LoggedJob jobOf(SwfRow row) {
    if (row.submit() < 0) {
      throw new FormatException("it has no submit time");
    }
    LoggedJob job = new LoggedJob();
    job.number = row.number();
    job.sourceId = Long.toString(row.number());
    job.user = nameOf(row.user());
    job.bank = nameOf(row.group());
    job.queue = nameOf(row.queue());
    job.cores = Math.max(0, row.allocated() > 0 ? row.allocated() : row.requested());
    job.memoryBytes = (long) Math.max(0, 1024.0 * row.requestedMemory() * (double) job.cores);
    job.limitSeconds = row.limit() > 0 ? (long) row.limit() : LoggedJob.NONE;
    job.submitted = header.start() + (long) row.submit();
    job.eligible = job.submitted;
    job.knowsWait = row.waited() >= 0;
    long leftQueue = job.submitted + (long) Math.max(0, row.waited());
    boolean ran = row.ran() > 0 || (row.ran() == 0 && row.status() != CANCELLED);
    job.started = ran ? leftQueue : LoggedJob.NONE;
    job.ended = leftQueue + Math.round(Math.max(0, row.ran()));
    job.cpuMicros = (long) Math.max(0, row.cpuEach() * 1e6 * (double) job.cores);
    job.maxRssBytes = (long) Math.max(0, 1024.0 * row.usedMemory() * (double) job.cores);
    if (row.status() == COMPLETED) {
      job.waitStatus = 0;
    } else if (row.status() == CANCELLED) {
      job.endWith("cancel", "status 5");
    } else if (row.status() < 0) {
      job.endWith("unknown", "the trace does not say how it ended");
    }
    return job;
  }

  private static String nameOf(long number) {
    return number < 0 ? "" : Long.toString(number);
  }

  @Override
  public void finish() {
    if (!header.hasStart()) {
      sink.note("the trace has no UnixStartTime, so its dates are counted from the start of 2000");
    }
  }
}
