package dev.daybook.scheduler.schedule;

import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.jobspec.Request;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that could be given resources, in lines of jobs that the scheduler cannot tell apart. If
 * the first of a line cannot start, none of it can, so a pass over an array of a million jobs makes
 * one attempt.
 */
final class PendingJobs {
  private record Kind(
      String queue,
      Request request,
      Duration limit,
      long userid,
      @Nullable String bank,
      @Nullable String array) {
    Kind(Job job) {
      this(
          job.queue(),
          job.jobspec().request(),
          job.jobspec().duration(),
          job.userid(),
          job.jobspec().bank(),
          job.jobspec().arrayId());
    }

    // Written out, since it is asked at every move of every job and a record's own are slow.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Kind that
          && userid == that.userid
          && request.equals(that.request)
          && limit.equals(that.limit)
          && queue.equals(that.queue)
          && Objects.equals(bank, that.bank)
          && Objects.equals(array, that.array);
    }

    @Override
    public int hashCode() {
      return Objects.hash(queue, request, limit, userid, bank, array);
    }
  }

  private final Map<Kind, OrderedPositions> lines = new HashMap<>();
  private final NavigableSet<QueuePosition> heads = new TreeSet<>();

  /** Jobs come in runs, and comparing with the last kind is much cheaper than hashing. */
  private @Nullable Kind recentKind;

  private @Nullable OrderedPositions recentLine;

  void add(Job job, QueuePosition place) {
    Kind kind = new Kind(job);
    OrderedPositions line = lineOf(kind);
    if (line == null) {
      recentLine = new OrderedPositions(place);
      lines.put(kind, recentLine);
      heads.add(place);
      return;
    }
    if (line.first().isBehind(place)) {
      heads.remove(line.first());
      heads.add(place);
    }
    line.add(place);
  }

  /** Returns whether the job was there. */
  boolean remove(Job job, QueuePosition place) {
    Kind kind = new Kind(job);
    OrderedPositions line = lineOf(kind);
    if (line == null || !line.remove(place)) {
      return false;
    }
    if (line.isEmpty()) {
      heads.remove(place);
      lines.remove(kind);
      recentLine = null;
    } else if (line.first().isBehind(place)) {
      heads.remove(place);
      heads.add(line.first());
    }
    return true;
  }

  private @Nullable OrderedPositions lineOf(Kind kind) {
    if (!kind.equals(recentKind)) {
      recentKind = kind;
      recentLine = lines.get(kind);
    }
    return recentLine;
  }

  /** The first head of a line that stands behind a place. */
  @Nullable QueuePosition headBehind(QueuePosition place) {
    return heads.higher(place);
  }

  /** The job behind one in its line. */
  @Nullable QueuePosition behind(Job job, QueuePosition place) {
    OrderedPositions line = lineOf(new Kind(job));
    return line == null ? null : line.behind(place);
  }
}
