package dev.daybook.backend.attached.scripts;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.execution.ScriptFailure;
import dev.daybook.scheduler.port.SiteScript;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.WaitStatus;
import dev.daybook.statemachine.job.Job;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The tally of one job's prolog or epilog over its ranks. For one thread. */
final class ScriptRun {
  private final Job job;
  private final SiteScript script;
  private final boolean perRank;
  private final int total;
  private final BitSet pending;
  private final Map<ScriptOutcome, BitSet> failed = new LinkedHashMap<>();
  private boolean isEnding;

  ScriptRun(Job job, SiteScript script, IdSet ranks, boolean perRank) {
    this.job = job;
    this.script = script;
    this.perRank = perRank;
    this.total = ranks.size();
    this.pending = ranks.toBitSet();
  }

  IdSet pending() {
    return IdSet.from(pending);
  }

  boolean isOver() {
    return pending.isEmpty();
  }

  void ended(int rank, ScriptOutcome outcome) {
    if (pending.get(rank) && outcome.isFailure()) {
      failed.computeIfAbsent(outcome, unused -> new BitSet()).set(rank);
    }
    pending.clear(rank);
  }

  /** Notes that the script has been told to end. */
  void terminating() {
    isEnding = true;
  }

  /** Fails the ranks that have not answered. */
  void abandon(String note) {
    if (!isOver()) {
      failed.put(
          new ScriptOutcome(WaitStatus.FAILED, note, ScriptFailure.Ending.ABANDONED),
          (BitSet) pending.clone());
      pending.clear();
    }
  }

  /** The status is the largest of the ranks'. */
  Report.ScriptEnded report() {
    IdSet own = job.resources().ranks();
    List<ScriptFailure> failures = new ArrayList<>();
    ScriptOutcome worst = ScriptOutcome.SUCCESS;
    boolean standsForAll = !perRank;
    for (Map.Entry<ScriptOutcome, BitSet> entry : failed.entrySet()) {
      ScriptOutcome outcome = entry.getKey();
      IdSet ranks = IdSet.from(entry.getValue());
      failures.add(
          new ScriptFailure(ranks, outcome.waitStatus(), outcome.note(), outcome.ending()));
      worst = outcome.waitStatus() > worst.waitStatus() ? outcome : worst;
      standsForAll |= !own.containsAll(ranks);
    }
    failures.sort(Comparator.comparingInt(failure -> failure.ranks().first()));
    return new Report.ScriptEnded(
        job.id(), script, worst.waitStatus(), worst.note(), standsForAll ? List.of() : failures);
  }

  /** The script's progress, as {@code flux jobtap query perilog.so} shows it. */
  ObjectNode describe() {
    return Json.object()
        .put("name", script.label())
        .put("state", isEnding ? "canceled" : "running")
        .put("total", total)
        .put("active", pending.cardinality())
        .put("active_ranks", pending().toString());
  }
}
