package dev.daybook.backend.nodes;

import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.execution.Scripts;
import dev.daybook.scheduler.port.Plugins;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.WaitStatus;
import dev.daybook.statemachine.job.Job;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tally of one job's prolog or epilog over its ranks. For one thread. */
final class ScriptRun {
  private static final Logger LOG = LoggerFactory.getLogger(ScriptRun.class);

  /** So that a fault common to thousands of nodes does not flood the log. */
  private static final int MAX_OUTPUTS_LOGGED = 8;

  private record Cause(int waitStatus, String note, boolean terminated) {}

  private final Job job;
  private final Plugins.Script script;
  private final boolean perRank;
  private final BitSet pending;
  private final Map<Cause, BitSet> failed = new LinkedHashMap<>();
  private int outputsLogged;

  ScriptRun(Job job, Plugins.Script script, IdSet ranks, boolean perRank) {
    this.job = job;
    this.script = script;
    this.perRank = perRank;
    this.pending = ranks.toBitSet();
  }

  int[] pending() {
    return pending.stream().toArray();
  }

  boolean isOver() {
    return pending.isEmpty();
  }

  void ended(int rank, Outcome outcome) {
    if (!pending.get(rank)) {
      return;
    }
    pending.clear(rank);
    Cause cause = cause(outcome);
    if (cause.waitStatus != 0) {
      failed.computeIfAbsent(cause, unused -> new BitSet()).set(rank);
      if (!outcome.stderr().isEmpty() && outputsLogged++ < MAX_OUTPUTS_LOGGED) {
        outcome.complaints().forEach(line -> LOG.warn("{}, rank {}: {}", name(), rank, line));
      }
    }
  }

  /** Fails the ranks that have not answered. */
  void abandon(String note) {
    if (!isOver()) {
      failed.put(new Cause(WaitStatus.FAILED, note, false), (BitSet) pending.clone());
      pending.clear();
    }
  }

  /** A script that is cut short has failed, even if it catches the signal and exits with 0. */
  private static Cause cause(Outcome outcome) {
    if (outcome.isRefused()) {
      return new Cause(WaitStatus.FAILED, outcome.error(), false);
    }
    int status = outcome.exitCode() << 8;
    return switch (outcome.stdout()) {
      case "terminated" ->
          new Cause(Math.max(status, WaitStatus.FAILED), "it was terminated", true);
      case "lost" -> new Cause(WaitStatus.FAILED, "its status was lost", false);
      case "unrecorded" -> new Cause(WaitStatus.FAILED, "its record could not be made", false);
      default -> new Cause(status, "", false);
    };
  }

  /** Logs the failures too. The status is the largest of the ranks'. */
  Report.ScriptEnded report() {
    IdSet own = job.resources().ranks();
    List<Scripts.Failure> failures = new ArrayList<>();
    Cause worst = new Cause(0, "", false);
    boolean standsForAll = !perRank;
    for (Map.Entry<Cause, BitSet> entry : failed.entrySet()) {
      Cause cause = entry.getKey();
      IdSet ranks = IdSet.from(entry.getValue());
      String why = cause.note.isEmpty() ? "exit code " + (cause.waitStatus >> 8) : cause.note;
      LOG.warn("The {} failed on rank {}: {}", name(), ranks, why);
      failures.add(new Scripts.Failure(ranks, cause.waitStatus, cause.note, cause.terminated));
      worst = cause.waitStatus > worst.waitStatus ? cause : worst;
      standsForAll |= !own.containsAll(ranks);
    }
    failures.sort(Comparator.comparingInt(failure -> failure.ranks().first()));
    return new Report.ScriptEnded(
        job.id(), script, worst.waitStatus, worst.note, standsForAll ? List.of() : failures);
  }

  private String name() {
    return script.label() + " of job " + job.id().f58Plain();
  }
}
