package dev.daybook.cli.submit;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.job.JobFollower;
import dev.daybook.statemachine.format.JobId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * While this is open, Ctrl-C or SIGTERM cancels the command's jobs. It is a shutdown hook that
 * holds the JVM up while the command's own thread follows them to their end.
 */
final class CancelOnInterrupt implements AutoCloseable {
  private static final int PATIENCE_SECONDS = 60;
  private static final int INTERRUPTED = 130;

  private final CompletableFuture<List<JobId>> jobs = new CompletableFuture<>();
  private final CompletableFuture<Integer> exitCode = new CompletableFuture<>();
  private final Thread hook;

  CancelOnInterrupt(Invocation invocation, Runnable stopSubmitting) {
    hook = new Thread(() -> cancelAndExit(invocation, stopSubmitting), "interrupt");
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** An interrupt that came earlier has been waiting for these. */
  void cancels(List<JobId> ids) {
    jobs.complete(List.copyOf(ids));
  }

  void exitWith(int code) {
    exitCode.complete(code);
  }

  private void cancelAndExit(Invocation invocation, Runnable stopSubmitting) {
    stopSubmitting.run();
    // On another thread, so that a backend that hangs cannot outlast our patience.
    int code =
        jobs.thenAcceptAsync(ids -> new JobFollower(invocation).cancel(ids, "interrupted"))
            .thenCompose(canceled -> exitCode)
            .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
            .exceptionally(
                failure -> {
                  invocation.terminal().message("the job may still be active; see daybook jobs");
                  return INTERRUPTED;
                })
            .join();
    Runtime.getRuntime().halt(code);
  }

  @Override
  public void close() {
    jobs.complete(List.of());
    exitCode.complete(INTERRUPTED);
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      // The hook is running, and will now end the process.
    }
  }
}
