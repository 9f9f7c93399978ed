package dev.daybook.backend.rpc;

import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Frames;
import io.netty.channel.EventLoop;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What one client may hold of the daemon. All of a guest's connections have one share between them,
 * and each of the owner's has its own. For the socket's thread.
 */
final class ClientQuota {
  private static final int OWNER_REQUESTS = 1024;

  /** Half of what the engine takes in one step, so another's request is in the same or the next. */
  private static final int GUEST_REQUESTS = 256;

  private static final int MAX_REQUEST_BYTES = 2 * Frames.MAX_BYTES;
  private static final int MAX_STREAMS = 65_536;

  /** A stream keeps the request that began it. */
  private static final int MAX_STREAM_BYTES = 16 << 20;

  private final ClientWorkQueue lane;
  private final int maxRequests;
  private final Set<Runnable> waiting = new LinkedHashSet<>();
  private int requests;
  private long requestBytes;
  private int streams;
  private long streamBytes;

  ClientQuota(EventLoop thread, boolean isOwners) {
    this.lane = new ClientWorkQueue(thread, !isOwners);
    this.maxRequests = isOwners ? OWNER_REQUESTS : GUEST_REQUESTS;
  }

  ClientWorkQueue lane() {
    return lane;
  }

  boolean hasRoomFor(int bytes) {
    return requests < maxRequests && requestBytes + bytes <= MAX_REQUEST_BYTES;
  }

  /** Runs once, when some request has landed. */
  void awaitRoom(Runnable retry) {
    waiting.add(retry);
  }

  void addRequest(int bytes) {
    requests++;
    requestBytes += bytes;
  }

  void removeRequest(int bytes) {
    requests--;
    requestBytes -= bytes;
    if (!waiting.isEmpty()) {
      List<Runnable> retries = List.copyOf(waiting);
      waiting.clear();
      retries.forEach(Runnable::run);
    }
  }

  void addStream(int bytes) {
    if (streams >= MAX_STREAMS || streamBytes + bytes > MAX_STREAM_BYTES) {
      throw new RpcException(
          Errno.EAGAIN,
          "more than " + MAX_STREAMS + " streams, or 16 MiB of their requests; end some first");
    }
    streams++;
    streamBytes += bytes;
  }

  void removeStream(int bytes) {
    streams--;
    streamBytes -= bytes;
  }
}
