package dev.daybook.backend.rpc.jobcontrol;

import dev.daybook.backend.rpc.RpcException;
import dev.daybook.protocol.Errno;
import dev.daybook.scheduler.core.EventSource;
import dev.daybook.scheduler.core.Follower;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The jobs that were submitted as waitable. As with wait(2), each one's end goes to one waiter. As
 * in Flux, that is not stored, so after a restart a job can be waited for again. Engine thread
 * only.
 */
final class Waitables implements Follower {
  private static final JobId ANY = new JobId(-1);

  private final EventSource events;
  private final Set<JobId> active = new HashSet<>();
  private final Set<JobId> ended = new LinkedHashSet<>();
  private final Map<JobId, CompletableFuture<Job>> waitersById = new HashMap<>();
  private final Deque<CompletableFuture<Job>> waitersForAny = new ArrayDeque<>();

  Waitables(EventSource events) {
    this.events = events;
    for (Job job : events.state().jobs()) {
      if (isWaitable(job)) {
        (job.state() == JobState.INACTIVE ? ended : active).add(job.id());
      }
    }
  }

  private static boolean isWaitable(Job job) {
    return job.submit().hasFlag(JobEvent.Submit.WAITABLE);
  }

  /** Completes the waiter once the end of that job, or of any, is durable. */
  JobId add(JobId id, CompletableFuture<Job> waiter) {
    JobId wanted = id.equals(ANY) && !ended.isEmpty() ? ended.iterator().next() : id;
    if (ended.remove(wanted)) {
      answer(waiter, events.state().job(wanted));
    } else if (id.equals(ANY)) {
      waitersForAny.add(waiter);
    } else if (!active.contains(id)) {
      refuse(waiter, notWaitable(id));
    } else if (waitersById.putIfAbsent(id, waiter) != null) {
      refuse(waiter, "the job id already has a waiter");
    }
    if (waitersForAny.size() + waitersById.size() > active.size()) {
      refuse(waitersForAny.removeLast(), "there are no more waitable jobs");
    }
    return id;
  }

  private String notWaitable(JobId id) {
    Job job = events.state().jobs().find(id);
    return job != null && job.state().isActive()
        ? "the job was not submitted with FLUX_JOB_WAITABLE; give --flags=waitable"
        : "invalid job id, or job may be inactive and not waitable, or was waited for already";
  }

  /** The waitable jobs that have ended, and that nobody has waited for yet. */
  List<Job> zombies() {
    return ended.stream().map(events.state()::job).toList();
  }

  /** Forgets a waiter whose client has gone. */
  @SuppressWarnings("CollectionUndefinedEquality") // A waiter is found by its identity.
  boolean remove(JobId id, CompletableFuture<Job> waiter) {
    return id.equals(ANY) ? waitersForAny.remove(waiter) : waitersById.remove(id, waiter);
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (!isWaitable(after)) {
      return;
    }
    if (event.type() == JobEventType.SUBMIT) {
      active.add(after.id());
    } else if (event.type() == JobEventType.PURGE) {
      ended.remove(after.id());
    } else if (after.state() == JobState.INACTIVE && active.remove(after.id())) {
      CompletableFuture<Job> waiter =
          waitersById.containsKey(after.id())
              ? waitersById.remove(after.id())
              : waitersForAny.poll();
      if (waiter == null) {
        ended.add(after.id());
      } else {
        answer(waiter, after);
      }
    }
  }

  private void answer(CompletableFuture<Job> waiter, Job job) {
    events.afterCommit(() -> waiter.complete(job));
  }

  private void refuse(CompletableFuture<Job> waiter, String why) {
    events.afterCommit(() -> waiter.completeExceptionally(new RpcException(Errno.ECHILD, why)));
  }
}
