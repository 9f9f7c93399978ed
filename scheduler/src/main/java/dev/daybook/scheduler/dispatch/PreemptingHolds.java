package dev.daybook.scheduler.dispatch;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.preempt.Evictions;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.resource.Node;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The holds that overlap victims. The graph cannot have both, so their nodes are closed to every
 * other job until the victims are confirmed stopped or gone.
 */
final class PreemptingHolds {
  /** A preemptor gives up its hold if a victim is still there this long after its grace time. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final Ledger ledger;
  private final Evictions evictions;
  private final BitSet closed = new BitSet();
  private final Map<JobId, Set<JobId>> remainingVictims = new HashMap<>();
  private final Map<JobId, Set<JobId>> preemptorsOf = new HashMap<>();
  private final Deadlines<JobId> checks;

  PreemptingHolds(Ledger ledger, Evictions evictions) {
    this.ledger = ledger;
    this.evictions = evictions;
    this.checks = new Deadlines<>(ledger);
  }

  boolean isOpen(Node node) {
    return !closed.get(node.rank());
  }

  void held(JobEvent.Dispatch hold) {
    hold.resources().shares().forEach(share -> closed.set(share.rank()));
  }

  void released(JobId preemptor, JobEvent.Dispatch hold) {
    hold.resources().shares().forEach(share -> closed.clear(share.rank()));
    remainingVictims.remove(preemptor);
    checks.clear(preemptor);
    hold.victims()
        .forEach(
            victim ->
                preemptorsOf.computeIfPresent(
                    victim, (unused, all) -> all.remove(preemptor) && all.isEmpty() ? null : all));
  }

  /** The hold has been accepted: only now are its victims touched. */
  void begin(JobId preemptor, JobEvent.Dispatch hold) {
    Set<JobId> remaining = new HashSet<>();
    Timestamp graceEnd = ledger.now();
    for (JobId id : hold.victims()) {
      Job victim = ledger.state().jobs().find(id);
      if (victim != null
          && victim.holdsResources()
          && (victim.state() == JobState.CLEANUP || !victim.isSuspended())) {
        evictions.evict(victim, preemptor);
        JobEvent.Preempt request = ledger.state().job(id).interruption().request();
        graceEnd = request == null ? graceEnd : Timestamp.max(graceEnd, request.actAt());
        remaining.add(id);
        preemptorsOf.computeIfAbsent(id, unused -> new LinkedHashSet<>()).add(preemptor);
      }
    }
    remainingVictims.put(preemptor, remaining);
    checks.set(preemptor, remaining.isEmpty() ? ledger.now() : graceEnd.plus(PATIENCE));
    if (graceEnd.isAfter(ledger.now())) {
      ledger.post(preemptor, new JobEvent.Estimate(graceEnd));
    }
  }

  /** A job has been suspended, or has freed its resources. */
  void gaveWay(JobId victim) {
    for (JobId preemptor :
        Objects.requireNonNullElse(preemptorsOf.remove(victim), Set.<JobId>of())) {
      Set<JobId> remaining = requireNonNull(remainingVictims.get(preemptor));
      if (remaining.remove(victim) && remaining.isEmpty()) {
        checks.set(preemptor, ledger.now());
      }
    }
  }

  Timestamp due() {
    return checks.earliest();
  }

  /** Hands on the preemptors whose victims have all given way, or have had long enough to. */
  void work(Consumer<JobId> settle) {
    checks.drain(ledger.now(), settle);
  }
}
