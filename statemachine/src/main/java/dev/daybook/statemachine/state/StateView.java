package dev.daybook.statemachine.state;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobCounts;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The state, for those who may only read it. It is live, so only the thread that owns the state may
 * call it.
 */
public interface StateView {
  Jobs jobs();

  /** A job that is known to be in memory. */
  Job job(JobId id);

  /** The jobs that hold resources. */
  Stream<Job> holders();

  /** Decayed core-seconds by bank and user, with what running jobs have used so far. */
  Map<Usage.Payer, Double> usage(Timestamp now);

  /** Whether any job of a user's array is in memory. */
  boolean hasArray(long userid, String id);

  /** An estimate of the heap that the jobs take. */
  long jobBytes();

  /** The last in the line of jobs that have replaced one through requeues, or else that job. */
  Job latestAttempt(Job job);

  JobCounts counts();

  JobCounts counts(String queue);

  /** The highest id ever given. */
  JobId lastId();

  /** How many jobs have been purged, ever. */
  long purged();

  /** How many events this object has applied, which leaves out those in its snapshot. */
  long eventsApplied();

  ResourceGraph resources();

  /** When the Flux instance ends, by the wall clock, or {@link Timestamp#NEVER}. */
  Timestamp expiration();

  /** When the Flux instance ends, in the journal's time. No job is given time beyond it. */
  Timestamp endOfInstance();

  ClusterEvent.Configure configuration();

  QueueStatus queue(String name);

  /** The housekeeping that still holds resources, by the job that it follows. */
  Map<JobId, Housekeeping> housekeeping();

  /** Whether a queue has ever been started, stopped, enabled or disabled. */
  boolean hasChanged(String queue);

  /** The maintenance windows that have not ended, by name. */
  Map<String, ClusterEvent.Reservation> reservations();

  /** The time of the first event. */
  Timestamp origin();

  /** The time of the last event. */
  Timestamp time();

  /** What to add to the journal's time to get the wall clock's. */
  Duration clockOffset();

  ClockOffsets clock();

  /** The queues that have had a job, whether or not they are still configured. */
  Set<String> queuesWithJobs();

  /** The jobs as they are now, for any thread to read. */
  Jobs cutJobs();

  /** Everything as it is now, for any thread to read. It takes a moment, however many jobs. */
  StateCut cut();
}
