package dev.daybook.replay.api;

import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.tail.Cursor;
import dev.daybook.replay.tail.EventTail;
import dev.daybook.replay.tail.JournalEvent;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Reads every durable event of a state directory once, in order, through restarts and outages. It
 * reads the files, so it needs no backend and cannot slow one. Each is for one thread at a time.
 */
public final class JournalConsumer implements Closeable {
  private final EventTail tail;

  private JournalConsumer(EventTail tail) {
    this.tail = tail;
  }

  /** Starts at the oldest event that is kept. */
  public static JournalConsumer open(Path stateDirectory) throws IOException {
    return new JournalConsumer(EventTail.open(new StateDirectory(stateDirectory), null));
  }

  /**
   * Starts after an event.
   *
   * @throws IOException if the cursor is not one, is from another or a forked history, or retention
   *     has passed it; the message says how to resynchronise
   */
  public static JournalConsumer open(Path stateDirectory, String cursor) throws IOException {
    try {
      return new JournalConsumer(
          EventTail.open(new StateDirectory(stateDirectory), Cursor.parse(cursor)));
    } catch (FormatException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  /** The next event, or empty if none comes within the timeout. */
  public Optional<DaybookEvent> poll(Duration timeout) throws IOException, InterruptedException {
    long start = System.nanoTime();
    JournalEvent event = tail.next();
    while (event == null && Duration.ofNanos(System.nanoTime() - start).compareTo(timeout) < 0) {
      Thread.sleep(EventTail.POLL_INTERVAL.toMillis());
      event = tail.next();
    }
    return Optional.ofNullable(event).map(JournalConsumer::publish);
  }

  private static DaybookEvent publish(JournalEvent event) {
    OptionalLong job =
        event.entry() instanceof Entry.OfJob ofJob
            ? OptionalLong.of(ofJob.id().value())
            : OptionalLong.empty();
    return new DaybookEvent(
        event.cursor().toString(),
        event.time().toInstant(),
        event.entry().event().eventName(),
        job,
        Json.text(event.toJson()));
  }

  @Override
  public void close() throws IOException {
    tail.close();
  }
}
