package dev.daybook.replication;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The time for which a member runs. Its threads loop and wait through this, and so end with it. */
final class Lifetime {
  interface Work {
    void run() throws IOException;
  }

  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private final CountDownLatch over = new CountDownLatch(1);

  /** Fails if the member has had to halt. */
  CompletableFuture<@Nullable Void> ended() {
    return ended;
  }

  boolean isOver() {
    return over.getCount() == 0;
  }

  void end() {
    ended.complete(null);
    over.countDown();
  }

  void fail(Throwable cause) {
    ended.completeExceptionally(cause);
    over.countDown();
  }

  /** Repeats work on a thread of its own, with a pause in between. A failure halts the member. */
  Thread repeat(String name, Duration pause, Work work) {
    return Threads.start(
        name,
        () -> {
          try {
            while (true) {
              work.run();
              pause(pause);
            }
          } catch (IOException | RuntimeException | Error e) {
            fail(e);
          }
        });
  }

  /** Throws, with the cause if there is one, as soon as the member has ended. */
  void pause(Duration time) throws IOException {
    try {
      if (over.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
        ended.get();
        throw new InterruptedIOException("the member is stopping");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    }
  }
}
