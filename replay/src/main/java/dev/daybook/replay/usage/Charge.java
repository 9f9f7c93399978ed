package dev.daybook.replay.usage;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.UnknownFact;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.HostUse;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobSize;
import dev.daybook.statemachine.job.JobState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All that accounting needs of one job.
 *
 * @param user its name, if the source gives one; otherwise the id is looked up
 * @param waited null if it has not started, or the source does not say
 * @param stretches those in which it computed, in order
 * @param computingShare the part of those that is charged, where a log does not say when it was
 *     suspended
 * @param ended NEVER if it has not
 * @param result null until it is inactive
 * @param cpuSeconds 0 if it was not measured
 * @param memoryFilled its peak memory over what it asked for, or 0 if that is not known
 */
public record Charge(
    long userid,
    @Nullable String user,
    String bank,
    String queue,
    @Nullable Duration waited,
    List<Stretch> stretches,
    double computingShare,
    Timestamp ended,
    @Nullable JobResult result,
    JobSize size,
    List<HostUse> hosts,
    double cpuSeconds,
    double memoryFilled) {

  public record Stretch(Timestamp from, Timestamp to) {
    double seconds() {
      return (to.micros() - from.micros()) / 1e6;
    }
  }

  /** A job that is still computing is charged up to an instant of the journal's time. */
  public static Charge of(Job job, Timestamp now) {
    Timestamp start = job.entered(JobState.RUN);
    Timestamp end = Objects.requireNonNullElse(job.entered(JobState.CLEANUP), Timestamp.NEVER);
    JobEvent.Imported logged = job.imported();
    JobEvent.Measured used = job.usage();
    JobSize size = JobSize.of(job);
    // Other systems log the peak of one task or node, which says nothing of a larger job's whole.
    boolean knowsMemory =
        used != null && size.memoryBytes() > 0 && (logged == null || size.nodes() <= 1);
    return new Charge(
        job.userid(),
        logged == null ? null : logged.user(),
        Objects.requireNonNullElse(job.jobspec().bank(), ""),
        job.queue(),
        start == null || job.lacks(UnknownFact.WAIT) ? null : job.submitted().until(start),
        start == null
            ? List.of()
            : stretches(job, start, end.equals(Timestamp.NEVER) ? Timestamp.max(start, now) : end),
        logged == null ? 1 : logged.computingShare(),
        job.dated(end),
        job.result(),
        size,
        HostUse.of(job),
        used == null ? 0 : Fsd.seconds(used.cpuTime()),
        used != null && knowsMemory ? (double) used.maxRssBytes() / size.memoryBytes() : 0);
  }

  private static List<Stretch> stretches(Job job, Timestamp start, Timestamp end) {
    List<Stretch> stretches = new ArrayList<>(1);
    Timestamp since = start;
    for (Job.Logged logged : job.wasInterrupted() ? job.eventlog() : List.<Job.Logged>of()) {
      if (logged.event().type() == JobEventType.SUSPEND && since != null) {
        stretches.add(new Stretch(job.dated(since), job.dated(logged.time())));
        since = null;
      } else if (logged.event().type() == JobEventType.RESUME && since == null) {
        since = logged.time();
      }
    }
    if (since != null) {
      stretches.add(new Stretch(job.dated(since), job.dated(end)));
    }
    return stretches;
  }

  /** The seconds that it is charged for in all. */
  public double seconds() {
    return stretches.stream().mapToDouble(Stretch::seconds).sum() * computingShare;
  }
}
