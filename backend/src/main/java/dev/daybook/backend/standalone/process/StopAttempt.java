package dev.daybook.backend.standalone.process;

import dev.daybook.backend.standalone.process.ProcessTable.Entry;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** One attempt to stop a job's processes. For the watcher thread only. */
final class StopAttempt {
  /** Less than the scheduler waits, so that it hears which process was at fault. */
  private static final Duration PATIENCE = Duration.ofSeconds(8);

  private final long beganAtNanos = System.nanoTime();
  private final Consumer<String> answer;

  StopAttempt(Consumer<String> answer) {
    this.answer = answer;
  }

  /**
   * Returns whether it has answered. STOP is sent again at each look, since a process may have
   * moved to a new group just before the last one.
   */
  boolean advance(JobSession processes, long dueNanos) throws IOException {
    Optional<Entry> running = processes.anyRunning(dueNanos);
    if (running.isEmpty()) {
      answer.accept("");
      return true;
    }
    if (System.nanoTime() - beganAtNanos > PATIENCE.toNanos()) {
      answer.accept("process " + running.get().pid() + " did not stop");
      return true;
    }
    processes.signal("STOP", dueNanos);
    return false;
  }

  void abandon(String problem) {
    answer.accept(problem);
  }
}
