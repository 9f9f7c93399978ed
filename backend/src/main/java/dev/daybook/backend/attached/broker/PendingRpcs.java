package dev.daybook.backend.attached.broker;

import dev.daybook.backend.attached.relay.RelayProtocol;
import dev.daybook.backend.rpc.MessageWriter;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The daemon's own requests that await a response, by matchtag. For the link's thread. */
final class PendingRpcs {
  private static final int RANGE = RelayProtocol.MATCHTAGS;

  private record Pending(Message request, Consumer<Message> onResponse) {}

  private final MessageWriter outbox;

  private final Map<Integer, Pending> pending = new LinkedHashMap<>();
  private int base;
  private int last;
  private boolean closed;

  PendingRpcs(MessageWriter outbox) {
    this.outbox = outbox;
  }

  /** Before the first request. */
  void useMatchtagsAbove(int firstOfRange) {
    base = firstOfRange;
  }

  /** Returns the request as it was sent. One that cannot be sent gets an error for its response. */
  Message send(Message untagged, Consumer<Message> onResponse) {
    if (closed || pending.size() == RANGE / 2) {
      onResponse.accept(
          closed
              ? lost(untagged)
              : untagged.error(Errno.EAGAIN, "too many requests wait for Flux"));
      return untagged;
    }
    do {
      last = last % (RANGE - 1) + 1;
    } while (pending.containsKey(base + last));
    Message request = untagged.withMatchtag(base + last);
    try {
      outbox.send(request);
      pending.put(request.matchtag(), new Pending(request, onResponse));
    } catch (RpcException e) {
      onResponse.accept(request.error(Errno.EOVERFLOW, e.getMessage()));
    }
    return request;
  }

  /** Asks for the end of a stream, unless that has come. */
  @SuppressWarnings("ReferenceEquality") // Its matchtag may have passed to another request.
  void cancel(Message request) {
    Pending stream = pending.get(request.matchtag());
    if (stream != null && stream.request() == request) {
      outbox.send(request.cancellation());
    }
  }

  void answered(Message response) {
    Pending asked = pending.get(response.matchtag());
    if (asked != null) {
      if (asked.request().isEndedBy(response)) {
        pending.remove(response.matchtag());
      }
      asked.onResponse().accept(response);
    }
  }

  /** Fails every request, now and from now on. */
  void close(Consumer<Runnable> guard) {
    closed = true;
    for (Pending asked : List.copyOf(pending.values())) {
      guard.accept(() -> answered(lost(asked.request())));
    }
  }

  private static Message lost(Message request) {
    return request.error(Errno.ECONNRESET, "lost the connection to the Flux broker");
  }
}
