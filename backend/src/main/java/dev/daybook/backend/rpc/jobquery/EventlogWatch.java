package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.ResponseStream;
import dev.daybook.backend.rpc.jobcontrol.ShellTopics;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Streams one of a job's eventlogs until the job is inactive and all of it has been sent. */
final class EventlogWatch implements ResponseStream, Consumer<Job> {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

  private static final Duration TIME_TO_ASK = Duration.ofMillis(500);
  private static final String INTERACTIVE = "/attributes/system/shell/options/pty/interactive";

  private final long beganNanos = System.nanoTime();
  private final Call call;
  private final JobLog log;
  private final Consumer<Consumer<Job>> onClose;
  private final Queue<ObjectNode> unsent = new ArrayDeque<>();

  /** Only the latest value is kept: it holds the whole eventlog, so nothing queues up. */
  private volatile @Nullable Job latest;

  private boolean finished;
  private boolean owesMark;
  private @Nullable Boolean hasTerminal;
  private long nextPollNanos = System.nanoTime();

  /** With {@code marksPresent}, an empty response follows the entries that exist already. */
  EventlogWatch(Call call, JobLog log, boolean marksPresent, Consumer<Consumer<Job>> onClose) {
    this.owesMark = marksPresent;
    this.call = call;
    this.log = log;
    this.onClose = onClose;
  }

  /** On the engine's thread. */
  @Override
  public void accept(Job job) {
    latest = job;
    call.wake();
  }

  @Override
  public @Nullable JsonNode poll() throws IOException {
    Job job = latest;
    if (job != null && awaitsTerminal(job)) {
      call.wakeAfter(POLL_INTERVAL);
      return null;
    }
    if (unsent.isEmpty() && job != null) {
      unsent.addAll(log.more(job));
      finished = job.state() == JobState.INACTIVE;
      if (unsent.isEmpty() && owesMark) {
        owesMark = false;
        return Json.object();
      }
      if (unsent.isEmpty()
          && log.isInSpool()
          && job.holdsResources()
          && System.nanoTime() - nextPollNanos >= 0) {
        nextPollNanos = System.nanoTime() + POLL_INTERVAL.toNanos();
        call.wakeAfter(POLL_INTERVAL);
      }
    }
    return unsent.isEmpty() ? null : Json.object().put("event", Json.text(unsent.remove()) + "\n");
  }

  /**
   * Flux's client drops output while it attaches to a terminal, and gives up on the terminal if it
   * hears first that the job has ended. It asks for the terminal just after the output.
   */
  private boolean awaitsTerminal(Job job) {
    if (!log.isInSpool()) {
      return false;
    }
    if (job.state().isPending()) {
      return false;
    }
    if (hasTerminal == null) {
      hasTerminal = !job.jobspecJson().at(INTERACTIVE).isMissingNode();
    }
    return hasTerminal
        && (System.nanoTime() - beganNanos < TIME_TO_ASK.toNanos()
            || call.isBeside(ShellTopics.TERMINAL));
  }

  @Override
  public boolean isFinished() {
    return finished && unsent.isEmpty();
  }

  @Override
  public void close() {
    onClose.accept(this);
  }
}
