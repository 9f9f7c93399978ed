package dev.daybook.backend.attached.broker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.ResponseStream;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A stream of Flux's, on its way to a client of the daemon's own socket. Flux cannot be slowed, so
 * the stream fails if its client falls too far behind.
 */
final class ForwardedStream implements ResponseStream {
  /** The most that may be buffered for all slow clients together. One client may have a quarter. */
  private static final long MAX_BYTES = 256 << 20;

  private final Call call;
  private final AtomicLong allBytes;
  private final Runnable cancel;
  private final Queue<Message> unsent = new ArrayDeque<>();
  private long bytes;
  private boolean complete;

  /** {@code cancel} asks Flux to end the stream, if it has not. */
  ForwardedStream(Call call, AtomicLong allBytes, Runnable cancel) {
    this.call = call;
    this.allBytes = allBytes;
    this.cancel = cancel;
  }

  /** On the link's thread. */
  synchronized void add(Message response) {
    if (complete) {
      return;
    }
    Message kept =
        response.errnum() == 0 && (bytes > MAX_BYTES / 4 || allBytes.get() > MAX_BYTES)
            ? response.error(
                Errno.EOVERFLOW, "the stream was not read fast enough; use flux itself")
            : response;
    complete = kept.errnum() != 0;
    unsent.add(kept);
    count(kept.footprint());
    call.wake();
  }

  @Override
  public synchronized @Nullable JsonNode poll() {
    Message next = unsent.poll();
    if (next == null) {
      return null;
    }
    count(-next.footprint());
    return next.errnum() == Errno.ENODATA ? null : next.result();
  }

  @Override
  public synchronized boolean isFinished() {
    return complete && unsent.isEmpty();
  }

  @Override
  public synchronized void close() {
    complete = true;
    unsent.clear();
    count(-bytes);
    cancel.run();
  }

  private void count(long change) {
    bytes += change;
    allBytes.addAndGet(change);
  }
}
