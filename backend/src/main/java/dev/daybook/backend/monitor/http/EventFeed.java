package dev.daybook.backend.monitor.http;

import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.tail.Cursor;
import dev.daybook.replay.tail.EventTail;
import dev.daybook.statemachine.format.FormatException;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * {@code /events}. Each consumer reads the journal's files, on a thread that serves nothing else.
 */
public final class EventFeed implements AutoCloseable {
  /**
   * Well under the server's limit on connections, so that stuck consumers cannot block a scrape.
   */
  private static final int MAX_CONSUMERS = 32;

  private final StateDirectory dir;
  private final Duration heartbeat;
  private final HttpToken token;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("events", true));
  private final Set<EventStream> streams = new HashSet<>();

  /** The caller holds the state directory's lock. */
  public EventFeed(StateDirectory dir, Duration heartbeat) throws IOException {
    this.dir = dir;
    this.heartbeat = heartbeat;
    this.token = HttpToken.of(dir);
  }

  void serve(HttpExchange exchange, String offered, String after) {
    if (token.isBorneBy(offered)) {
      thread.execute(() -> open(exchange, after));
    } else {
      exchange.refuse(
          HttpResponseStatus.UNAUTHORIZED,
          "send Authorization: Bearer, with the token in the state directory's http-token");
    }
  }

  private void open(HttpExchange exchange, String after) {
    if (streams.size() >= MAX_CONSUMERS) {
      exchange.refuse(
          HttpResponseStatus.SERVICE_UNAVAILABLE,
          "there are " + MAX_CONSUMERS + " consumers already; use daybook tail");
      return;
    }
    try {
      EventTail tail = EventTail.open(dir, after.isEmpty() ? null : Cursor.parse(after));
      EventStream stream = new EventStream(exchange.becomeStream(), tail, heartbeat);
      streams.add(stream);
      pump(stream);
    } catch (FormatException e) {
      exchange.refuse(HttpResponseStatus.BAD_REQUEST, String.valueOf(e.getMessage()));
    } catch (IOException e) {
      exchange.refuse(HttpResponseStatus.GONE, String.valueOf(e.getMessage()));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A stream deals with its own failures.
  private void pump(EventStream stream) {
    Duration pause = stream.pump();
    if (pause == null) {
      streams.remove(stream);
    } else {
      thread.schedule(() -> pump(stream), pause.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  @Override
  public void close() throws InterruptedException {
    thread.shutdownNow();
    if (thread.awaitTermination(1, TimeUnit.SECONDS)) {
      streams.forEach(EventStream::close);
    }
  }
}
