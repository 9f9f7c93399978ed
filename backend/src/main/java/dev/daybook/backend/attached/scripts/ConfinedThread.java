package dev.daybook.backend.attached.scripts;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread to which a class confines its state. Any thread may call it. */
final class ConfinedThread implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ConfinedThread.class);

  private final ScheduledThreadPoolExecutor executor;

  ConfinedThread(String name) {
    executor =
        new ScheduledThreadPoolExecutor(
            1, new DefaultThreadFactory(name, true), new ThreadPoolExecutor.DiscardPolicy());
    executor.setRemoveOnCancelPolicy(true);
  }

  void run(Runnable task) {
    executor.execute(logged(task));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Its failure is logged.
  void after(Duration delay, Runnable task) {
    executor.schedule(logged(task), delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  private static Runnable logged(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (RuntimeException e) {
        LOG.error("Work on a job's nodes failed", e);
      }
    };
  }

  /** Drops what has not been done. */
  @Override
  public void close() {
    executor.shutdownNow();
  }
}
