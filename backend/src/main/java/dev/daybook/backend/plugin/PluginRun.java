package dev.daybook.backend.plugin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One life of a plugin, up to its first fault. Once it has ended it takes no question and gives no
 * answer, so nothing late can be taken for the answer to a later call. Any thread may call it.
 */
final class PluginRun {
  /** A way to talk to a plugin. */
  interface Transport {
    /** Starts the plugin and feeds it until the run ends, on the run's own thread. */
    void serve(PluginRun run) throws Exception;
  }

  private final String name;
  private final PluginRequests questions;
  private final Thread feeder;
  private final CompletableFuture<String> fault = new CompletableFuture<>();
  private volatile boolean answered;

  PluginRun(String name, PluginRequests questions, Transport transport) {
    this.name = name;
    this.questions = questions;
    this.feeder = thread("requests", () -> serve(transport));
  }

  void start() {
    feeder.start();
    whenEnded(feeder::interrupt);
  }

  private void serve(Transport transport) {
    try {
      transport.serve(this);
    } catch (Exception e) {
      end("failed: " + e);
    }
  }

  /** A thread, not yet started, whose failure ends the run. */
  Thread thread(String purpose, Runnable work) {
    Thread thread = new Thread(work, name + " " + purpose);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((unused, failure) -> end("failed: " + failure));
    return thread;
  }

  String name() {
    return name;
  }

  /** The next question, if there is one now. */
  @Nullable ObjectNode poll() {
    Supplier<ObjectNode> next;
    synchronized (questions) {
      next = fault.isDone() ? null : questions.next();
    }
    return next == null ? null : next.get();
  }

  /** Waits for the next question, on the run's own thread. Null once the run has ended. */
  @Nullable ObjectNode take() {
    ObjectNode next;
    while ((next = poll()) == null && !fault.isDone()) {
      // A service may have left the flag set, and parking would then spin.
      if (!Thread.interrupted()) {
        LockSupport.park(this);
      }
    }
    return next;
  }

  /** Says that there is a new question. It never blocks. */
  void wake() {
    LockSupport.unpark(feeder);
  }

  void answer(JsonNode answer) {
    synchronized (questions) {
      if (fault.isDone()) {
        return;
      }
      try {
        questions.answer(Fields.of(answer, "answer"));
        answered = true;
      } catch (FormatException e) {
        nonsense(e.getMessage());
      }
    }
    questions.pace();
  }

  boolean hasAnswered() {
    return answered;
  }

  void nonsense(@Nullable String what) {
    end("wrote nonsense (" + what + ")");
  }

  /** The cause completes a sentence that begins with the plugin's name. Only the first is kept. */
  void end(String cause) {
    fault.complete(cause);
  }

  /** Null while it goes on. */
  @Nullable String fault() {
    return fault.isDone() ? fault.join() : null;
  }

  /** The action must be brief. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing follows the action.
  void whenEnded(Runnable action) {
    fault.thenRun(action);
  }
}
