package dev.daybook.scheduler.dispatch;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.scheduler.core.AllocationManager;
import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.execution.Scripts;
import dev.daybook.scheduler.plan.Forecast;
import dev.daybook.scheduler.port.RunHookPort;
import dev.daybook.scheduler.preempt.Evictions;
import dev.daybook.scheduler.rules.Backoff;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Occupancy;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.state.StateView;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a job whose resources are chosen as far as {@code alloc}, or back into the queue. */
public final class Dispatcher implements AllocationManager {
  /** A call of the hook. A job has one at most, even after the hold that it was about is void. */
  private record Call(long number, JobEvent.Dispatch hold) {}

  private final Ledger ledger;
  private final Config site;
  private final DispatchConfig config;
  private final RunHookPort hook;
  private final Forecast forecast;
  private final Scripts scripts;
  private final Backoff backoff;

  private final PreemptingHolds takeovers;
  private final Map<JobId, Call> calls = new HashMap<>();
  private final Deadlines<JobId> retries;
  private Consumer<Job> onReady = job -> {};
  private long lastCall;

  public Dispatcher(
      Ledger ledger,
      Config site,
      RunHookPort hook,
      Forecast forecast,
      Evictions evictions,
      Scripts scripts) {
    this.scripts = scripts;
    this.ledger = ledger;
    this.site = site;
    this.config = site.dispatch();
    this.hook = hook;
    this.forecast = forecast;
    this.backoff = new Backoff(config.maxBackoff());

    this.takeovers = new PreemptingHolds(ledger, evictions);
    this.retries = new Deadlines<>(ledger);
    // Above the numbers of every earlier start, in case one of its answers is still to come.
    this.lastCall = ledger.lastSeq() * Ledger.BATCH_EVENTS;
  }

  /**
   * Tells a listener of each job whose call, or whose wait after a refusal, has ended without an
   * event.
   */
  public void whenReady(Consumer<Job> listener) {
    onReady = listener;
  }

  public boolean hasCallAbout(Job job) {
    return !calls.isEmpty() && calls.containsKey(job.id());
  }

  public boolean isWindowFull() {
    return calls.size() >= config.window();
  }

  /** False while a preemptor is taking the node over. */
  public boolean isOpen(Node node) {
    return takeovers.isOpen(node);
  }

  public void dispatch(Job job, ResourceSet resources, List<JobId> victims) {
    if (!Ledger.canRecord(resources)) {
      ledger.raise(
          job.id(),
          "alloc",
          JobEvent.Raised.FATAL,
          "its resources are too scattered to record; ask for whole nodes, or fewer");
      return;
    }
    if (config.hook() == null && victims.isEmpty()) {
      grant(job, resources);
      return;
    }
    JobEvent.Dispatch hold = new JobEvent.Dispatch(resources, victims);
    Job held = ledger.post(job.id(), hold);
    if (config.hook() == null) {
      takeovers.begin(job.id(), hold);
    } else {
      long number = ++lastCall;
      calls.put(job.id(), new Call(number, hold));

      ledger.afterCommit(() -> hook.askHook(held, number));
    }
  }

  /** Takes the hook's answer: an acceptance if there is no refusal. The job may be long gone. */
  public void answered(JobId id, long number, @Nullable String refusal) {
    Call call = calls.get(id);
    if (call == null || call.number != number) {
      return;
    }
    calls.remove(id);
    Job job = ledger.state().jobs().find(id);
    if (job == null) {
      return;
    }
    if (job.hold() == null) {
      onReady.accept(job);
    } else if (refusal != null) {
      refuse(job, refusal);
    } else {
      accept(job, call.hold);
    }
  }

  private void accept(Job job, JobEvent.Dispatch hold) {
    if (isStillWanted(job, hold)) {
      if (hold.victims().isEmpty()) {
        allocate(job, hold);
      } else {
        takeovers.begin(job.id(), hold);
      }
    }
  }

  private void settleTakeover(JobId id) {
    Job job = ledger.state().job(id);
    JobEvent.Dispatch hold = requireNonNull(job.hold());
    if (!ledger
        .state()
        .resources()
        .hasRoomFor(Occupancy.of(hold.resources(), job.jobspec()), node -> true)) {
      refuse(job, "its victims did not give way");
    } else if (isStillWanted(job, hold)) {
      allocate(job, hold);
    }
  }

  /** Gives the hold up, with no penalty, if the cluster has changed under it. */
  private boolean isStillWanted(Job job, JobEvent.Dispatch hold) {
    StateView state = ledger.state();
    String change =
        site.isStarted(job.queue(), state)
            ? forecast.obstacle(job, hold.resources())
            : "its queue was stopped";
    if (change != null) {
      ledger.post(job.id(), new JobEvent.DispatchReject(change, refusals(job), ledger.now()));
    }
    return change == null;
  }

  /** The time limit runs from now, not from when the hold began. */
  private void allocate(Job job, JobEvent.Dispatch hold) {
    ResourceSet held = hold.resources();
    Timestamp expiration = held.expiration().plus(held.start().until(ledger.now()));
    grant(
        job,
        new ResourceSet(held.shares(), held.slots(), held.properties(), ledger.now(), expiration));
  }

  /**
   * The time is cut to the instance's only here. Were it planned so, every job without a limit
   * would seem to end in time to pass a large one that waits.
   */
  private void grant(Job job, ResourceSet resources) {
    Timestamp end = ledger.state().endOfInstance();
    scripts.allocate(
        job.id(), resources.expiration().isAfter(end) ? resources.withExpiration(end) : resources);
  }

  private void refuse(Job job, String reason) {
    int refusals = refusals(job) + 1;
    ledger.post(
        job.id(),
        new JobEvent.DispatchReject(reason, refusals, ledger.now().plus(backoff.after(refusals))));
  }

  private static int refusals(Job job) {
    return job.refusal() == null ? 0 : job.refusal().refusals();
  }

  @Override
  public void recover(Job job) {
    if (job.state().isPending() && job.refusal() != null && job.refusal().refusals() > 0) {
      retries.set(job.id(), job.refusal().retryAt());
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    JobEvent.Dispatch hold = before.hold();
    if (hold != null && after.hold() == null && !hold.victims().isEmpty()) {
      takeovers.released(after.id(), hold);
    }
    switch (event.type()) {
      case DISPATCH -> {
        if (!((JobEvent.Dispatch) event).victims().isEmpty()) {
          takeovers.held((JobEvent.Dispatch) event);
        }
      }
      case DISPATCH_REJECT -> retries.set(after.id(), ((JobEvent.DispatchReject) event).retryAt());
      // A victim resumes, without having been suspended, when it could not be.
      case SUSPEND, RESUME -> takeovers.gaveWay(after.id());
      case FREE -> {
        if (config.housekeeping() == null) {
          takeovers.gaveWay(after.id());
        }
      }
      default -> {}
    }
  }

  /** With housekeeping, a victim has given way only once that has released all its nodes. */
  @Override
  public void onCluster(ClusterEvent event) {
    if (event instanceof ClusterEvent.HousekeepingChange change
        && !ledger.state().housekeeping().containsKey(change.job())) {
      takeovers.gaveWay(change.job());
    }
  }

  @Override
  public Timestamp due() {
    return Timestamp.min(retries.earliest(), takeovers.due());
  }

  @Override
  public void work() {
    takeovers.work(this::settleTakeover);

    retries.drain(
        ledger.now(), id -> Optional.ofNullable(ledger.state().jobs().find(id)).ifPresent(onReady));
  }
}
