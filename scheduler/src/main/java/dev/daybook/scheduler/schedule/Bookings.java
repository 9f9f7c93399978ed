package dev.daybook.scheduler.schedule;

import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.plan.Plan;
import dev.daybook.scheduler.plan.Span;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The starts that waiting jobs have been promised. A promise lasts from one pass to the next, so
 * that making another anew can never take its room; only a job that goes ahead of it can.
 */
final class Bookings {
  private final Ledger ledger;
  private final Plan plan;
  private final Map<JobId, Span> booked = new LinkedHashMap<>();

  /** The jobs that an earlier pass booked, and that this pass has not reached. */
  private final Set<JobId> unconfirmed = new LinkedHashSet<>();

  /** The jobs whose estimate may be out of date. */
  private final Set<JobId> touched = new LinkedHashSet<>();

  Bookings(Ledger ledger, Plan plan) {
    this.ledger = ledger;
    this.plan = plan;
  }

  /** An estimate from before a reload stands only if the job is booked again. */
  void doubt(Job job) {
    if (!job.estimate().equals(Timestamp.NEVER)) {
      touched.add(job.id());
    }
  }

  void beginPass() {
    unconfirmed.addAll(booked.keySet());
  }

  void book(JobId id, Span span) {
    booked.put(id, span);
    plan.add(span);
    touched.add(id);
  }

  /** Returns the start that the job had been promised, if any. */
  @Nullable Timestamp withdraw(JobId id) {
    Span span = booked.isEmpty() ? null : booked.remove(id);
    if (span == null) {
      return null;
    }
    plan.remove(span);
    unconfirmed.remove(id);
    touched.add(id);
    return span.start();
  }

  /** Returns whether there were any. */
  boolean withdrawUnconfirmed() {
    List<JobId> ids = List.copyOf(unconfirmed);
    ids.forEach(this::withdraw);
    return !ids.isEmpty();
  }

  /** Journals the estimates that have changed, and only those. */
  void publish() {
    List<JobId> ids = List.copyOf(touched);
    touched.clear();
    for (JobId id : ids) {
      Job job = ledger.state().jobs().find(id);
      Span span = booked.get(id);
      Timestamp estimate =
          span != null && span.start().isBefore(Span.SOME_DAY) ? span.start() : Timestamp.NEVER;
      if (job != null
          && job.state() == JobState.SCHED
          && job.hold() == null
          && !job.estimate().equals(estimate)) {
        ledger.post(id, new JobEvent.Estimate(estimate));
      }
    }
  }
}
