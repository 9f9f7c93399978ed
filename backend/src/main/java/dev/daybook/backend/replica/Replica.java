package dev.daybook.backend.replica;

import dev.daybook.backend.mode.Halts;
import dev.daybook.backend.store.CopyUpkeep;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replication.Member;
import dev.daybook.replication.MemberDirectory;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A member that only keeps a copy, with its snapshots, its retention and its erasing of secrets.
 */
public final class Replica implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Replica.class);

  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(2);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(1);

  /**
   * A round rebuilds the state, so the pause after it is so many times the CPU time that it took.
   */
  private static final int REST_FACTOR = 20;

  private final Member member;
  private final CopyUpkeep upkeep;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("upkeep", true));

  /** Returns once it listens. */
  public Replica(MemberDirectory directory, StateDirectory dir) throws IOException {
    member = Member.startReplica(directory, dir);
    upkeep = new CopyUpkeep(dir);
    thread.execute(this::tend);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A round reports its own failures.
  private void tend() {
    long began = cpuNanos();
    Duration pause;
    try {
      member.tend(upkeep::run);
      pause = SHORTEST_PAUSE.plusNanos((cpuNanos() - began) * REST_FACTOR);
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      pause = PAUSE_AFTER_FAILURE;
      if (!member.ended().isDone() && !thread.isShutdown()) {
        LOG.warn(
            "The copy goes on, but its upkeep failed; trying again in a minute: {}", e.toString());
      }
    }
    if (!thread.isShutdown()) {
      thread.schedule(this::tend, pause.toNanos(), TimeUnit.NANOSECONDS);
    }
  }

  private static long cpuNanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  /** Returns when another thread closes it, and throws if it has had to halt. */
  public void awaitEnd() throws IOException {
    Halts.await(member.ended());
  }

  @Override
  public void close() throws IOException {
    thread.shutdownNow();
    try (member) {
      thread.awaitTermination(30, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
