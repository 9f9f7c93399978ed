package dev.daybook.replay.source.log;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.LongStream;

/**
 * The records of a log's history, made anew for each reading. Only the jobs that are active at once
 * are unpacked.
 */
final class LogRecords implements Iterable<Transaction> {
  /** A job at the instant of its next record. */
  private static final class Cursor {
    final int place;
    final LoggedJob job;
    Milestone next = Milestone.SUBMISSION;
    long time;

    Cursor(int place, LoggedJob job) {
      this.place = place;
      this.job = job;
      this.time = job.submitted;
    }

    /** False if the job has no more records. */
    boolean advance() {
      Milestone following = next.after(job);
      if (following != null) {
        next = following;
        time = Math.max(time, following.timeOf(job));
      }
      return following != null;
    }
  }

  /** At one instant, jobs end before others start in their place. */
  private static final Comparator<Cursor> ORDER =
      Comparator.<Cursor>comparingLong(cursor -> cursor.time)
          .thenComparing(cursor -> cursor.next != Milestone.END)
          .thenComparingInt(cursor -> cursor.place);

  private final LoggedJobs jobs;
  private final LogHosts hosts;
  private final long size;
  private final long end;

  LogRecords(LoggedJobs jobs) {
    this.jobs = jobs;
    this.hosts = new LogHosts(jobs.hosts());
    long records = 1;
    long last = 0;
    for (int place = 0; place < jobs.size(); place++) {
      Cursor cursor = new Cursor(place, jobs.get(place));
      do {
        records++;
      } while (cursor.advance());
      last =
          Math.max(
              last,
              cursor.time
                  + (cursor.next == Milestone.START ? Math.max(0, cursor.job.ranSeconds) : 0));
    }
    this.size = records;
    this.end = last;
  }

  long size() {
    return size;
  }

  Timestamp end() {
    return at(end);
  }

  private static Timestamp at(long seconds) {
    return new Timestamp(seconds * 1_000_000);
  }

  @Override
  public Iterator<Transaction> iterator() {
    Queue<Cursor> active = new PriorityQueue<>(ORDER);
    active.add(new Cursor(0, jobs.get(0)));
    LogEvents events = new LogEvents(hosts, end);
    Transaction nodes =
        new Transaction(
            at(active.element().time),
            List.of(new Entry.OfCluster(new ClusterEvent.ResourceDefine(hosts.inventory()))));
    return LongStream.range(0, size)
        .mapToObj(seq -> seq == 0 ? nodes : next(active, events))
        .iterator();
  }

  private Transaction next(Queue<Cursor> active, LogEvents events) {
    Cursor cursor = active.remove();
    if (cursor.next == Milestone.SUBMISSION && cursor.place + 1 < jobs.size()) {
      active.add(new Cursor(cursor.place + 1, jobs.get(cursor.place + 1)));
    }
    JobId id = jobs.id(cursor.place);
    List<Entry> entries = new ArrayList<>(5);
    events.at(cursor.next, cursor.job).forEach(event -> entries.add(new Entry.OfJob(id, event)));
    Transaction record = new Transaction(at(cursor.time), entries);
    if (cursor.advance()) {
      active.add(cursor);
    }
    return record;
  }
}
