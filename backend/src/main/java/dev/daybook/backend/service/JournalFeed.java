package dev.daybook.backend.service;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.server.Call;
import dev.daybook.backend.server.Source;
import dev.daybook.replay.tail.Cursor;
import dev.daybook.replay.tail.EventTail;
import dev.daybook.replay.tail.JournalEvent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A stream of a backlog, then of the journal's files after the record at which that was cut. A
 * query thread reads one piece, and the next only when the client has taken it.
 */
final class JournalFeed implements Source {
  private static final int PIECE_RESPONSES = 128;

  /** A feed that wants few of the events must still give its thread back. */
  private static final int PIECE_EVENTS = 4096;

  /**
   * What a feed sends. Query threads use it, one at a time.
   *
   * @param backlog made as it is read, and empty where there is nothing to send
   * @param live the response for each event after record {@code seq}, if it has one
   */
  record Content(
      long seq,
      Iterator<Optional<JsonNode>> backlog,
      Function<JournalEvent, Optional<JsonNode>> live) {}

  private record Piece(List<JsonNode> responses, boolean caughtUp) {}

  private final Services services;
  private final Call call;
  private final Runnable onClose;
  private final long seq;
  private final Function<JournalEvent, Optional<JsonNode>> live;

  // The connection's thread only.
  private final Queue<JsonNode> unsent = new ArrayDeque<>();
  private CompletableFuture<Piece> reading =
      CompletableFuture.completedFuture(new Piece(List.of(), false));
  private boolean busy;
  private long nextReadNanos = System.nanoTime();

  // Whichever query thread reads a piece.
  private @Nullable Iterator<Optional<JsonNode>> backlog;
  private @Nullable EventTail tail;

  JournalFeed(Services services, Call call, Content content, Runnable onClose) {
    this.services = services;
    this.call = call;
    this.onClose = onClose;
    this.seq = content.seq();
    this.backlog = content.backlog();
    this.live = content.live();
  }

  @Override
  public @Nullable JsonNode poll() {
    if (unsent.isEmpty() && !busy && System.nanoTime() - nextReadNanos >= 0) {
      busy = true;
      reading = CompletableFuture.supplyAsync(this::read, services.queries());
      call.when(reading, this::take);
    }
    return unsent.poll();
  }

  private void take(Piece piece) {
    busy = false;
    unsent.addAll(piece.responses());
    if (piece.responses().isEmpty() && piece.caughtUp()) {
      nextReadNanos = System.nanoTime() + EventTail.POLL_INTERVAL.toNanos();
      call.wakeAfter(EventTail.POLL_INTERVAL);
    } else {
      call.wake();
    }
  }

  private Piece read() {
    List<JsonNode> responses = new ArrayList<>();
    try {
      if (tail == null) {
        tail = EventTail.open(services.dir(), new Cursor(seq, Integer.MAX_VALUE, ""));
      }
      for (int seen = 0; seen < PIECE_EVENTS && responses.size() < PIECE_RESPONSES; seen++) {
        if (backlog != null && backlog.hasNext()) {
          backlog.next().ifPresent(responses::add);
          continue;
        }
        backlog = null; // It holds a cut of the jobs, which must not live as long as the stream.
        JournalEvent event = tail.next();
        if (event == null) {
          return new Piece(responses, true);
        }
        live.apply(event).ifPresent(responses::add);
      }
      return new Piece(responses, false);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  @Override
  public boolean isFinished() {
    return false;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Closing logs its own failure.
  public void close() {
    onClose.run();
    reading.whenComplete((piece, failure) -> closeTail());
  }

  private void closeTail() {
    try {
      if (tail != null) {
        tail.close();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(JournalFeed.class).debug("Cannot close a consumer's reader", e);
    }
  }
}
