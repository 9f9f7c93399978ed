package dev.daybook.backend.rpc.feed;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.ResponseStream;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.replay.tail.Cursor;
import dev.daybook.replay.tail.EventTail;
import dev.daybook.replay.tail.JournalEvent;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A stream of a backlog, then of the journal's files after the record at which that was cut. A
 * query thread reads one piece, and the next only when the client has taken it.
 */
final class JournalFeed implements ResponseStream {
  private static final Logger LOG = LoggerFactory.getLogger(JournalFeed.class);

  private static final int PIECE_RESPONSES = 128;

  /** A feed that wants few of the events must still give its thread back. */
  private static final int PIECE_EVENTS = 4096;

  /**
   * What a feed sends. Query threads use it, one at a time.
   *
   * @param backlog made as it is read, and empty where there is nothing to send
   * @param live the responses for each event after the cursor
   */
  record Content(
      Cursor after,
      Iterator<Optional<JsonNode>> backlog,
      Function<JournalEvent, List<JsonNode>> live) {
    /** With a backlog that was cut after record {@code seq}. */
    Content(
        long seq,
        Iterator<Optional<JsonNode>> backlog,
        Function<JournalEvent, List<JsonNode>> live) {
      this(new Cursor(seq, Integer.MAX_VALUE, ""), backlog, live);
    }
  }

  private record Piece(List<JsonNode> responses, boolean caughtUp) {}

  private final Services services;
  private final Call call;
  private final Runnable onClose;
  private final Cursor after;
  private final AtomicBoolean mayHaveMore = new AtomicBoolean(true);
  private final Runnable onCommit = this::committed;
  private final Function<JournalEvent, List<JsonNode>> live;

  // The connection's thread only.
  private final Queue<JsonNode> unsent = new ArrayDeque<>();
  private CompletableFuture<Piece> reading =
      CompletableFuture.completedFuture(new Piece(List.of(), false));
  private boolean busy;

  // Whichever query thread reads a piece.
  private @Nullable Iterator<Optional<JsonNode>> backlog;
  private @Nullable EventTail tail;

  JournalFeed(Services services, Call call, Content content, Runnable onClose) {
    this.services = services;
    this.call = call;
    this.onClose = onClose;
    this.after = content.after();
    this.backlog = content.backlog();
    this.live = content.live();
    services.engine().commitListeners().add(onCommit);
  }

  /**
   * Works on a query thread. If the daemon is stopping, the result never comes: an error would end
   * a stream that the next daemon can take up.
   */
  static <R> CompletableFuture<R> query(Services services, Callable<R> work) {
    CompletableFuture<R> result = new CompletableFuture<>();
    try {
      services.queries().execute(() -> complete(result, work, services));
    } catch (RejectedExecutionException e) {
      LOG.debug("A journal consumer's read is left undone", e);
    }
    return result;
  }

  private static <R> void complete(
      CompletableFuture<R> result, Callable<R> work, Services services) {
    try {
      result.complete(work.call());
    } catch (Exception | OutOfMemoryError e) {
      if (!services.queries().isShutdown()) {
        result.completeExceptionally(e);
      }
    }
  }

  /** On the journal's sync thread. */
  private void committed() {
    if (!mayHaveMore.getAndSet(true)) {
      call.wake();
    }
  }

  @Override
  public @Nullable JsonNode poll() {
    if (unsent.isEmpty() && !busy && mayHaveMore.getAndSet(false)) {
      busy = true;
      reading = query(services, this::read);
      call.when(reading, this::take);
    }
    return unsent.poll();
  }

  private void take(Piece piece) {
    busy = false;
    unsent.addAll(piece.responses());
    if (!piece.caughtUp()) {
      mayHaveMore.set(true);
    }
    call.wake();
  }

  private Piece read() throws IOException {
    List<JsonNode> responses = new ArrayList<>();
    if (tail == null) {
      tail = EventTail.open(services.dir(), after);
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
      responses.addAll(live.apply(event));
    }
    return new Piece(responses, false);
  }

  @Override
  public boolean isFinished() {
    return false;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Closing logs its own failure.
  public void close() {
    services.engine().commitListeners().remove(onCommit);
    onClose.run();
    reading.whenComplete((piece, failure) -> closeTail());
  }

  private void closeTail() {
    try {
      if (tail != null) {
        tail.close();
      }
    } catch (IOException e) {
      LOG.debug("Cannot close a consumer's reader", e);
    }
  }
}
