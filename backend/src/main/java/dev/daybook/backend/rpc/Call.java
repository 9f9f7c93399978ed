package dev.daybook.backend.rpc;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One request, until its last response. Methods are for the connection's thread unless they say.
 */
public final class Call {
  /** A stream gives way to the connection's other work after so many responses, or one turn. */
  private static final int RESPONSES_PER_TURN = 128;

  private final Peer connection;
  private final Message request;
  private final Caller caller;

  private final @Nullable Message lastSent;
  private final AtomicBoolean awake = new AtomicBoolean();
  private @Nullable ResponseStream source;
  private @Nullable Runnable onLanding;
  private boolean cancelled;
  private boolean done;

  Call(Peer connection, Message request, Caller caller, @Nullable Message lastSent) {
    this.lastSent = lastSent;
    this.connection = connection;
    this.request = request;
    this.caller = caller;
  }

  public Caller caller() {
    return caller;
  }

  /** The request as it came. Its credentials prove nothing: see {@link #caller}. Any thread. */
  public Message request() {
    return request;
  }

  /** The last response that an earlier daemon gave to this stream, which is to go on from there. */
  public Optional<JsonNode> resumesAfter() {
    return Optional.ofNullable(lastSent).map(Message::json);
  }

  public String topic() {
    return request.topic();
  }

  public boolean isStreaming() {
    return request.isStreaming();
  }

  public Fields fields() {
    try {
      return Fields.of(request.json(), "");
    } catch (FormatException e) {
      throw new RpcException(Errno.EPROTO, "request: " + e.getMessage());
    }
  }

  /** Goes on, on the connection's thread, when a result is ready. A failure fails the call. */
  @SuppressWarnings("FutureReturnValueIgnored") // Every failure becomes a response.
  public <R> void when(CompletableFuture<R> result, Consumer<R> next) {
    result.whenCompleteAsync(
        (value, failure) -> {
          if (failure == null) {
            guarded(() -> next.accept(value));
          } else {
            fail(failure);
          }
        },
        connection.lane());
  }

  public void replyWith(CompletableFuture<? extends JsonNode> body) {
    when(body, this::reply);
  }

  public <R> void reply(CompletableFuture<R> result, Function<R, JsonNode> toJson) {
    when(result, value -> reply(toJson.apply(value)));
  }

  /** Replies with no payload once a command has succeeded. */
  public void acknowledge(CompletableFuture<?> result) {
    when(result, unused -> acknowledge());
  }

  public void acknowledge() {
    end(request.response(null));
  }

  public void reply(JsonNode body) {
    end(request.response(body));
  }

  /** Answers with a stream, which ends in ENODATA. */
  public void stream(ResponseStream responses) {
    if (done || cancelled) {
      responses.close();
      endStream();
      return;
    }
    source = responses;
    connection.beganStreaming(this);
    land();
    pump();
  }

  /**
   * Says that the one answer may be days away, so the call counts as a stream and holds up no
   * other.
   *
   * @param onEnd runs when it has been answered, or its client has gone
   */
  public void linger(Runnable onEnd) {
    stream(ResponseStream.silent(onEnd));
  }

  /** Whether it has had its last response, which a stream has once its client has gone. */
  public boolean isDone() {
    return done;
  }

  /** Goes on after a while, unless the call has ended by then. */
  @SuppressWarnings("FutureReturnValueIgnored") // Every failure becomes a response.
  public void after(Duration delay, Runnable next) {
    Runnable unlessDone = () -> guarded(done ? () -> {} : next);
    connection
        .thread()
        .schedule(
            () -> connection.lane().execute(unlessDone), delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Says that the source may have more. Any thread, at any time. */
  public void wake() {
    try {
      if (awake.compareAndSet(false, true)) {
        connection.lane().execute(this::pump);
      }
    } catch (RejectedExecutionException e) {
      // The socket has closed, and the engine that is calling has yet to journal a clean stop.
    }
  }

  /** For a source that nothing announces news to. */
  public void wakeAfter(Duration delay) {
    after(delay, this::wake);
  }

  private void pump() {
    awake.set(false);
    guarded(
        () -> {
          long start = System.nanoTime();
          for (int sent = 0; source != null && !done && connection.isWritable(); sent++) {
            if (sent == RESPONSES_PER_TURN
                || (sent > 0 && System.nanoTime() - start > ClientWorkQueue.TURN_NANOS)) {
              wake();
              return;
            }
            JsonNode body = poll(source);
            if (body == null) {
              if (source.isFinished()) {
                endStream();
              }
              return;
            }
            send(request.response(body));
          }
        });
  }

  private static @Nullable JsonNode poll(ResponseStream from) {
    try {
      return from.poll();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Serves a {@code -cancel} request. The stream may have ended already, or not begun yet. */
  void cancelStream() {
    connection.calls((int) fields().integer("matchtag", 0, 0xFFFF_FFFFL)).stream()
        .filter(call -> call.isStreaming() && call.yieldsTo(caller))
        .forEach(Call::cancel);
    acknowledge();
  }

  boolean yieldsTo(Caller canceller) {
    return canceller.isOwner() || canceller.userid() == caller.userid();
  }

  void cancel() {
    cancelled = true;
    if (source != null) {
      endStream();
    }
  }

  /** Spares the work for an answer that nobody waits for any more. */
  void unlessAbandoned(Consumer<Call> handler) {
    if (cancelled && request.wantsResponse()) {
      endStream();
    } else {
      handler.accept(this);
    }
  }

  void guarded(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      fail(e);
    }
  }

  private void fail(Throwable failure) {
    end(ErrorResponses.of(request, failure));
  }

  private void endStream() {
    end(request.error(Errno.ENODATA, null));
  }

  private void end(Message last) {
    if (!done) {
      send(last);
      done = true;
      connection.ended(this);
      land();
      if (source != null) {
        source.close();
      }
    }
  }

  private void send(Message response) {
    if (request.wantsResponse()) {
      connection.send(response);
    }
  }

  /** Whether the same client has a call of some topics that awaits its first answer. */
  public boolean isBeside(Pattern topics) {
    return connection.isCalling(topics);
  }

  Peer peer() {
    return connection;
  }

  int matchtag() {
    return request.matchtag();
  }

  /** Runs once, when the call has been answered or has become a stream. */
  void onLanding(Runnable action) {
    Runnable earlier = onLanding;
    onLanding =
        earlier == null
            ? action
            : () -> {
              earlier.run();
              action.run();
            };
  }

  private void land() {
    Runnable action = onLanding;
    onLanding = null;
    if (action != null) {
      action.run();
    }
  }
}
