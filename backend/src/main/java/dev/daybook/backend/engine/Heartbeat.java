package dev.daybook.backend.engine;

import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.format.Timestamp;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Touches a file every second, so that the next start can tell when this backend died. The journal
 * cannot: an idle backend writes nothing to it.
 */
public final class Heartbeat implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);

  private final Path file;
  private final Timestamp previous;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("heartbeat", true));

  @SuppressWarnings("FutureReturnValueIgnored") // A beat deals with its own failure.
  public Heartbeat(StateDirectory dir) {
    file = dir.root().resolve("alive");
    previous = Timestamp.ofSeconds(file.toFile().lastModified() / 1000.0);
    thread.scheduleWithFixedDelay(this::beat, 0, 1, TimeUnit.SECONDS);
  }

  /** The last beat of the backend before this one, or the epoch. */
  public Timestamp previous() {
    return previous;
  }

  private void beat() {
    try {
      Files.write(file, new byte[0]);
    } catch (IOException e) {
      LOG.debug("Cannot touch {}, so an outage may look longer than it was", file, e);
    }
  }

  @Override
  public void close() throws InterruptedException {
    thread.shutdown();
    thread.awaitTermination(1, TimeUnit.SECONDS);
  }
}
