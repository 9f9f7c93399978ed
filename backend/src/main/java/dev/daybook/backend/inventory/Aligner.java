package dev.daybook.backend.inventory;

import dev.daybook.backend.engine.EngineThread;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.command.Command;
import dev.daybook.scheduler.core.Rejection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Carries what Flux has said into the engine, in order. Any thread may call it. */
final class Aligner {
  private static final Executor LATER =
      CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS);

  private final EngineThread engine;
  private final Runnable sendEverything;
  private final Consumer<String> giveUp;
  private final AtomicBoolean behind = new AtomicBoolean();

  Aligner(EngineThread engine, Runnable sendEverything, Consumer<String> giveUp) {
    this.engine = engine;
    this.sendEverything = sendEverything;
    this.giveUp = giveUp;
  }

  void execute(Command<?> command) {
    watch(engine.execute(command));
  }

  /** For an engine whose thread has not started. */
  <R> void executeOn(Engine core, Command<R> command) {
    CompletableFuture<R> reply = new CompletableFuture<>();
    core.execute(command, reply);
    watch(reply);
  }

  private void watch(CompletableFuture<?> reply) {
    var unused =
        reply.whenComplete(
            (result, failure) -> {
              if (failure instanceof Rejection) {
                catchUpLater();
              } else if (failure != null) {
                giveUp.accept(
                    "the configuration does not suit Flux's nodes: " + failure.getMessage());
              }
            });
  }

  /** The disk is full, and Flux will not repeat itself. */
  private void catchUpLater() {
    if (behind.compareAndSet(false, true)) {
      LATER.execute(
          () -> {
            behind.set(false);
            sendEverything.run();
          });
    }
  }
}
