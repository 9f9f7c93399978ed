package dev.daybook.backend.attached.relay;

import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The requests that daemons have sent to Flux and that are still open, even if their daemon has
 * gone.
 */
final class OutstandingRequests {
  /**
   * The services that do nothing but end a sender's streams when it leaves. Others are never told:
   * rexec, for one, would kill the sender's processes.
   */
  private static final Set<String> HARMLESS =
      Set.of("resource", "job-info", "job-list", "kvs-watch", "groups");

  /** Flux reads a matchtag in JSON as a signed number. */
  private static final int RANGES = Integer.MAX_VALUE / RelayProtocol.MATCHTAGS;

  /** For each open stream's matchtag, what would end it. */
  private final Map<Integer, Message> streams = new HashMap<>();

  private final Map<Integer, ByteBuffer> offers = new HashMap<>();
  private final Set<ByteBuffer> services = new HashSet<>();
  private int range;

  /** The present daemon's matchtags, or the next one's, lie above this. */
  int base() {
    return range * RelayProtocol.MATCHTAGS;
  }

  void sent(Message request) {
    if (request.wantsResponse() && request.isStreaming()) {
      streams.put(request.matchtag(), request.disconnection());
    } else if (request.topic().equals("service.add")) {
      offers.put(request.matchtag(), request.payload());
    }
  }

  /** Returns what the present daemon is to get, or null if the response is for an earlier one. */
  @Nullable Message answered(Message response) {
    if (response.errnum() != 0) {
      streams.remove(response.matchtag());
    }
    Message answer = response;
    ByteBuffer offer = offers.remove(response.matchtag());
    if (offer != null && response.errnum() == 0) {
      services.add(offer);
    } else if (offer != null && response.errnum() == Errno.EEXIST && services.contains(offer)) {
      answer = response.error(0, null); // It is this connection that has the name.
    }
    return rangeOf(response.matchtag()) == range ? answer : null;
  }

  /** The daemon has gone: ends what streams it safely can, and moves to fresh matchtags. */
  void abandon(Consumer<Message> broker) {
    Set<String> told = new HashSet<>();
    Set<Integer> inUse = new HashSet<>();
    for (Map.Entry<Integer, Message> stream : Map.copyOf(streams).entrySet()) {
      Message end = stream.getValue();
      if (!HARMLESS.contains(end.service())) {
        inUse.add(rangeOf(stream.getKey()));
        continue;
      }
      streams.remove(stream.getKey());
      if (told.add(end.topic() + "@" + end.nodeid())) {
        broker.accept(end);
      }
    }
    do {
      range = (range + 1) % RANGES;
    } while (inUse.remove(range));
  }

  private static int rangeOf(int matchtag) {
    return matchtag / RelayProtocol.MATCHTAGS;
  }
}
