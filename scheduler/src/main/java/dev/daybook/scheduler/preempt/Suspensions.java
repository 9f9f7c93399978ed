package dev.daybook.scheduler.preempt;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.core.AllocationManager;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.match.Vacancy;
import dev.daybook.scheduler.plan.Claim;
import dev.daybook.scheduler.plan.Forecast;
import dev.daybook.scheduler.plan.Plan;
import dev.daybook.scheduler.plan.Preemptibility;
import dev.daybook.scheduler.plan.Span;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Occupancy;
import dev.daybook.statemachine.resource.Node;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Keeps suspended jobs' own cores for them. Another job may borrow those only if it ends before
 * their owner could resume, or if its tier is higher.
 */
public final class Suspensions implements AllocationManager {
  private record Kept(IdSet cores, int tier, Timestamp from) {}

  private final Ledger ledger;
  private final Plan plan;
  private final Forecast forecast;
  private final Set<JobId> waiting = new LinkedHashSet<>();
  private final List<Span> booked = new ArrayList<>();
  private final Map<Node, List<Kept>> kept = new HashMap<>();

  public Suspensions(Ledger ledger, Forecast forecast) {
    this.ledger = ledger;
    this.forecast = forecast;
    this.plan = forecast.plan();
  }

  @Override
  public void recover(Job job) {
    if (waitsToResume(job)) {
      waiting.add(job.id());
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (waitsToResume(before) != waitsToResume(after)) {
      waiting.remove(after.id());
      recover(after);
      forecast.noteChange();
    }
  }

  /** Books each job's return, for when the jobs that are in its way are expected to end. */
  public void beginPass() {
    booked.forEach(plan::remove);
    booked.clear();
    kept.clear();
    for (JobId id : waiting) {
      Job job = ledger.state().job(id);
      Occupancy regained = regained(job);
      Timestamp from =
          forecast.clearOfWindows(
              job, Timestamp.min(Span.SOME_DAY, plan.clearAt(id, regained, ledger.now())));
      Timestamp until =
          from.equals(Span.SOME_DAY) ? Timestamp.NEVER : expirationIfResumedAt(job, from);
      int tier = plan.tierOf(job);
      Span span =
          Span.of(
              ledger.state().resources(),
              id,
              regained,
              from,
              until,
              new Preemptibility(tier, Timestamp.EPOCH, false, false));
      plan.add(span);
      booked.add(span);
      span.parts()
          .forEach(
              part ->
                  kept.computeIfAbsent(part.node(), unused -> new ArrayList<>())
                      .add(new Kept(requireNonNull(part.share()).cores(), tier, from)));
    }
  }

  public boolean keepsCoresOn(Node node) {
    return !kept.isEmpty() && kept.containsKey(node);
  }

  /** What is free on a node, less the cores that a claim may not borrow. */
  public Vacancy vacancy(Claim claim, Node node) {
    Vacancy vacancy = Vacancy.of(node);
    if (kept.isEmpty()) {
      return vacancy;
    }
    for (Kept cores : kept.getOrDefault(node, List.of())) {
      if (claim.tier() <= cores.tier && claim.endFrom(ledger.now()).isAfter(cores.from)) {
        vacancy = vacancy.minus(cores.cores, IdSet.EMPTY, 0);
      }
    }
    return vacancy;
  }

  /** Resumes the jobs whose resources are free, the highest tier first. */
  public void resume(Predicate<Node> open) {
    if (waiting.isEmpty()) {
      return;
    }
    List<Job> jobs =
        waiting.stream()
            .map(ledger.state()::job)
            .sorted(Comparator.comparingInt(job -> -plan.tierOf(job)))
            .toList();
    for (Job job : jobs) {
      if (!ledger.isFull()
          && ledger.state().resources().hasRoomFor(regained(job), open)
          && !forecast.clearOfWindows(job, ledger.now()).isAfter(ledger.now())) {
        ledger.post(job.id(), JobEvent.Plain.RESUME);
        if (!job.expiration().equals(Timestamp.NEVER)) {
          Timestamp expiration =
              Timestamp.min(
                  expirationIfResumedAt(job, ledger.now()), ledger.state().endOfInstance());
          ledger.post(job.id(), new JobEvent.ResourceUpdate(expiration));
        }
      }
    }
  }

  /** When a suspended job would expire if it resumed then. Its time limit is paused meanwhile. */
  private static Timestamp expirationIfResumedAt(Job job, Timestamp time) {
    return job.expiration().plus(requireNonNull(job.interruption().suspendedAt()).until(time));
  }

  /**
   * What a suspended job takes back on resuming: its cores, and its memory if that was swapped out.
   */
  private static Occupancy regained(Job job) {
    boolean swapped = job.interruption().swapped();
    return new Occupancy(
        job.resources().shares().stream()
            .map(
                share ->
                    new ResourceSet.Share(
                        share.rank(),
                        share.host(),
                        share.cores(),
                        IdSet.EMPTY,
                        swapped ? share.memoryBytes() : 0))
            .toList(),
        job.jobspec().request().exclusive());
  }

  private static boolean waitsToResume(Job job) {
    return job.state() == JobState.RUN && job.isSuspended() && job.interruption().wantsResume();
  }
}
