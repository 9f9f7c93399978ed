package dev.daybook.backend.attached.relay;

import dev.daybook.protocol.Message;
import java.util.HashMap;
import java.util.Map;

/**
 * How much memory the unanswered requests on a shared connection may hold. No guest can use up
 * another's share alone, nor all guests together the owner's. For one thread at a time.
 */
final class RequestQuota {
  private static final long GUEST_BYTES = 24 << 20;
  private static final long ALL_GUESTS_BYTES = 96 << 20;
  private static final long OWNER_BYTES = 96 << 20;

  private final Map<Long, Long> byGuest = new HashMap<>();
  private long guests;
  private long owner;

  /** Charges a request to its sender, unless that would be too much. */
  boolean take(Message request) {
    long cost = request.footprint();
    // A request without a response cancels others and so frees memory. It gets a little more room.
    long slack = request.wantsResponse() ? 0 : GUEST_BYTES / 4;
    boolean fits =
        request.isOwners()
            ? owner + cost <= OWNER_BYTES + slack
            : guests + cost <= ALL_GUESTS_BYTES + slack
                && byGuest.getOrDefault(request.userid(), 0L) + cost <= GUEST_BYTES + slack;
    if (fits) {
      charge(request, cost);
    }
    return fits;
  }

  void giveBack(Message request) {
    charge(request, -request.footprint());
  }

  /** Charges whether it fits or not. */
  void charge(Message request, long bytes) {
    if (request.isOwners()) {
      owner += bytes;
      return;
    }
    guests += bytes;
    long held = byGuest.getOrDefault(request.userid(), 0L) + bytes;
    if (held == 0) {
      byGuest.remove(request.userid());
    } else {
      byGuest.put(request.userid(), held);
    }
  }
}
