package dev.daybook.backend.protocol;

import java.util.HashMap;
import java.util.Map;

/**
 * How much memory the unanswered requests on a shared connection may hold. No guest can use up
 * another's share alone, nor all guests together the owner's. For one thread at a time.
 */
public final class Allowance {
  private static final long GUEST_BYTES = 24 << 20;
  private static final long ALL_GUESTS_BYTES = 96 << 20;
  private static final long OWNER_BYTES = 96 << 20;

  /** What a request costs besides its payload and names. */
  private static final int OVERHEAD_BYTES = 512;

  private final Map<Long, Long> byGuest = new HashMap<>();
  private long guests;
  private long owner;

  /** Charges a request to its sender, unless that would be too much. */
  public boolean take(Message request) {
    long cost = cost(request);
    // What ends other requests frees memory, so there is a little more room for it.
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

  public void giveBack(Message request) {
    charge(request, -cost(request));
  }

  /** The answer to a request that did not fit. */
  public static Message refusal(Message request) {
    return request.error(Errno.EAGAIN, "too many requests wait for the job manager; try again");
  }

  private void charge(Message request, long bytes) {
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

  public static long cost(Message message) {
    long names = message.topic().length();
    for (String route : message.routes()) {
      names += route.length() + 24;
    }
    return OVERHEAD_BYTES + 2 * names + message.payload().remaining();
  }
}
