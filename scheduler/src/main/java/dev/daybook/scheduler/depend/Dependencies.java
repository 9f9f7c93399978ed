package dev.daybook.scheduler.depend;

import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.core.WorkQueue;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Prerequisite;
import java.util.Optional;

/**
 * Removes dependencies as they are met, fails the jobs whose cannot be, and posts {@code depend}.
 */
public final class Dependencies implements Manager {
  private final Ledger ledger;
  private final DependencyGraph graph = new DependencyGraph();
  private final Singletons singletons;
  private final ArrayWaits arrays;
  private final Deadlines<OpenDependency> beginTimes;
  private final WorkQueue<OpenDependency> toCheck;
  private final WorkQueue<JobId> unblocked;

  public Dependencies(Ledger ledger) {
    this.ledger = ledger;
    this.singletons = new Singletons(ledger.state().jobs());
    this.arrays = new ArrayWaits(ledger.state().jobs());
    this.beginTimes = new Deadlines<>(ledger);
    this.toCheck = new WorkQueue<>(ledger);
    this.unblocked = new WorkQueue<>(ledger);
  }

  @Override
  public void recover(Job job) {
    if (job.state() == JobState.DEPEND) {
      job.openDependencies().forEach(description -> watch(job, description));
      noteIfUnblocked(job);
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    switch (event.type()) {
      case DEPENDENCY_ADD -> watch(after, ((JobEvent.DependencyAdd) event).description());
      case VALIDATE -> {
        singletons.count(after, +1);
        arrays.follow(after, toCheck::add);
        noteIfUnblocked(after);
      }
      case DEPENDENCY_REMOVE -> {
        unwatch(after, ((JobEvent.DependencyRemove) event).description());
        noteIfUnblocked(after);
      }
      case EXCEPTION -> {
        if (before.state() == JobState.DEPEND && after.state() == JobState.CLEANUP) {
          after.openDependencies().forEach(description -> unwatch(after, description));
        }
      }
      case START, REQUEUE -> {
        graph.waitingOn(after.id()).forEach(toCheck::add);
        arrays.follow(after, toCheck::add);
      }
      case CLEAN -> {
        arrays.follow(after, toCheck::add);
        graph.waitingOn(after.id()).forEach(toCheck::add);
        singletons.count(after, -1);
        singletons.next(after).ifPresent(toCheck::add);
      }
      default -> {}
    }
  }

  @Override
  public Timestamp due() {
    Timestamp begin = beginTimes.earliest();
    begin = begin.equals(Timestamp.NEVER) ? begin : begin.minus(ledger.state().clockOffset());
    return Timestamp.min(begin, Timestamp.min(toCheck.due(), unblocked.due()));
  }

  @Override
  public void work() {
    beginTimes.drain(ledger.now().plus(ledger.state().clockOffset()), this::release);
    toCheck.drain(this::check);
    unblocked.drain(
        id -> {
          Job job = ledger.state().jobs().find(id);
          if (job != null && job.state() == JobState.DEPEND) {
            ledger.post(id, JobEvent.Plain.DEPEND);
          }
        });
  }

  public boolean isAwaited(JobId id) {
    return !graph.waitingOn(id).isEmpty() || arrays.blames(ledger.state().job(id));
  }

  private void watch(Job job, String description) {
    OpenDependency wait = waitOf(job, description);
    switch (wait.prerequisite().kind()) {
      case BEGIN_TIME -> beginTimes.set(wait, wait.prerequisite().beginTime());
      case SINGLETON -> {
        singletons.add(job, wait);
        toCheck.add(wait);
      }
      default -> {
        if (wait.prerequisite().namesJob()) {
          graph.add(wait);
        } else {
          arrays.add(job, wait);
        }
        toCheck.add(wait);
      }
    }
  }

  private void unwatch(Job job, String description) {
    OpenDependency wait = waitOf(job, description);
    switch (wait.prerequisite().kind()) {
      case BEGIN_TIME -> beginTimes.clear(wait);
      case SINGLETON -> singletons.remove(job, wait);
      default -> {
        graph.remove(wait);
        arrays.remove(job, wait);
      }
    }
  }

  private void check(OpenDependency wait) {
    Prerequisite prerequisite = wait.prerequisite();
    if (prerequisite.kind() == Prerequisite.Kind.SINGLETON) {
      Optional.ofNullable(ledger.state().jobs().find(wait.job()))
          .flatMap(singletons::next)
          .ifPresent(this::release);
    } else if (prerequisite.array() != null) {
      Optional.ofNullable(ledger.state().jobs().find(wait.job()))
          .ifPresent(
              job ->
                  arrays.check(job, wait, () -> release(wait), culprit -> follow(wait, culprit)));
    } else if (graph.contains(wait)) {
      Job antecedent = ledger.state().job(prerequisite.antecedent());
      JobId successor = antecedent.successor();
      DependencyVerdict verdict = DependencyVerdict.of(prerequisite.kind(), antecedent);
      if (successor != null
          && !successor.equals(wait.job())
          && ledger.state().jobs().find(successor) != null) {
        follow(wait, successor);
      } else if (verdict == DependencyVerdict.MET) {
        release(wait);
      } else if (verdict.fails()) {
        ledger.raise(
            wait.job(),
            "dependency",
            JobEvent.Raised.FATAL,
            "dependency " + prerequisite.description() + " " + verdict.failure);
      }
    }
  }

  /**
   * Moves a wait to the job that replaces a requeued one, or from an array to the job that fails
   * it.
   */
  private void follow(OpenDependency wait, JobId other) {
    OpenDependency next =
        new OpenDependency(wait.job(), Prerequisite.after(wait.prerequisite().kind(), other));
    if (!graph.contains(next)) {
      ledger.post(wait.job(), new JobEvent.DependencyAdd(next.prerequisite().description()));
    }
    release(wait);
  }

  private void release(OpenDependency wait) {
    ledger.post(wait.job(), new JobEvent.DependencyRemove(wait.prerequisite().description()));
  }

  private void noteIfUnblocked(Job job) {
    if (job.state() == JobState.DEPEND && !job.hasOpenDependencies()) {
      unblocked.add(job.id());
    }
  }

  private static OpenDependency waitOf(Job job, String description) {
    return new OpenDependency(job.id(), Prerequisite.parse(description).orElseThrow());
  }
}
