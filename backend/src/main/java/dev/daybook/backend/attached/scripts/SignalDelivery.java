package dev.daybook.backend.attached.scripts;

import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.job.Job;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a STOP or CONT on each of a job's ranks. It does no I/O, and is for one thread.
 */
final class SignalDelivery {
  private static final String NO_TASK = "no task of it was found";
  private static final String NO_ANSWER = "its broker did not answer";

  final Job job;
  final SuspensionSignal signal;

  /** Ranks that are being looked at, perhaps for the signal before: looks must not overlap. */
  final BitSet busy;

  private final BitSet unconfirmed;
  private final Map<Integer, String> problems = new HashMap<>();
  private boolean anyObeyed;

  SignalDelivery(Job job, SuspensionSignal signal, @Nullable SignalDelivery previous) {
    this.job = job;
    this.signal = signal;
    this.busy = previous == null ? new BitSet() : previous.busy;
    this.unconfirmed = job.resources().ranks().toBitSet();
  }

  /** The ranks to look at now, which are busy from here on. */
  int[] takeDue() {
    int[] due = unconfirmed.stream().filter(rank -> !busy.get(rank)).toArray();
    Arrays.stream(due).forEach(busy::set);
    return due;
  }

  /**
   * Whether a rank with no task needs nothing more. Its tasks may have ended, or not yet begun; but
   * no shell acts on a signal before all have started their tasks.
   */
  boolean excusesIdleRanks() {
    return signal == SuspensionSignal.CONT || anyObeyed;
  }

  /** Takes a look's outcome, and what {@link #excusesIdleRanks} said before that look began. */
  void seen(int rank, RemoteExit outcome, boolean idleIsExcused) {
    String[] words = outcome.stdout().split(" ", 2);
    boolean obeyed = words[0].equals("obeyed");
    anyObeyed |= obeyed;
    if (obeyed
        || (words[0].equals("idle") && idleIsExcused)
        || (outcome.isRankLost() && signal == SuspensionSignal.CONT)) {
      unconfirmed.clear(rank);
      problems.remove(rank);
    } else {
      problems.put(rank, describe(outcome, words));
    }
  }

  private String describe(RemoteExit outcome, String[] words) {
    if (outcome.isRefused()) {
      return outcome.error();
    }
    return switch (words[0]) {
      case "idle" -> NO_TASK;
      case "pending" ->
          "process "
              + words[words.length - 1]
              + (signal == SuspensionSignal.STOP ? " did not stop" : " is still stopped");
      default ->
          "its processes could not be read: "
              + outcome.complaints().stream().findFirst().orElse("exit code " + outcome.exitCode());
    };
  }

  boolean isConfirmed() {
    return unconfirmed.isEmpty();
  }

  /** Names the node that has the most to say. Only while it is not confirmed. */
  String problem() {
    ResourceSet.Share node =
        job.resources().shares().stream()
            .filter(share -> unconfirmed.get(share.rank()))
            .min(
                Comparator.comparingInt(
                    share -> List.of(NO_ANSWER, NO_TASK).indexOf(problemOn(share))))
            .orElseThrow();
    int others = unconfirmed.cardinality() - 1;
    return "on %s (rank %d), %s%s"
        .formatted(
            node.host(),
            node.rank(),
            problemOn(node),
            others == 0 ? "" : "; unconfirmed on " + others + " more");
  }

  private String problemOn(ResourceSet.Share node) {
    return problems.getOrDefault(node.rank(), NO_ANSWER);
  }
}
