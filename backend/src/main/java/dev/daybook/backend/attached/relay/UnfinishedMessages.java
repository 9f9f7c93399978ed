package dev.daybook.backend.attached.relay;

import dev.daybook.protocol.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The messages that a daemon has yet to finish with, in the order in which they came. */
final class UnfinishedMessages {
  /** With so much of job-exec's responses and streams' places kept, no new request is taken. */
  private static final long MAX_RESPONSE_BYTES = 96 << 20;

  private static final class Kept {
    final Message message;
    @Nullable Message lastSent;

    /** A stream that an earlier relay had. Where it stood is not known, so it cannot go on. */
    boolean isOrphan;

    boolean wasDelivered;

    Kept(Message message) {
      this.message = message;
    }
  }

  private static final class Sender {
    int requests;
    boolean hasLeft;
  }

  private final Map<String, Kept> kept = new LinkedHashMap<>();
  private final Map<String, Sender> senders = new HashMap<>();
  private final RequestQuota quota = new RequestQuota();
  private long responseBytes;
  private long tickets;
  private final SpillFile spill;

  UnfinishedMessages(SpillFile spill) {
    this.spill = spill;
  }

  /** Takes on what an earlier relay kept. */
  void inherit() {
    for (Message message : spill.takeInherited()) {
      Message ticketed = message.isResponse() ? keepResponse(message) : keepRequest(message);
      if (ticketed != null) {
        Kept entry = Objects.requireNonNull(kept.get(ticket(ticketed)));
        entry.isOrphan = message.isRequest() && message.isStreaming();
        entry.wasDelivered = true;
      }
    }
  }

  void spill() {
    spill.flush(() -> kept.values().stream().map(entry -> entry.message).iterator());
  }

  /** A daemon that is attached has been given everything. */
  void noteDelivered() {
    kept.values().forEach(entry -> entry.wasDelivered = true);
  }

  /** Lets go of the orphaned streams, and returns their requests as they came. */
  List<Message> takeOrphans() {
    return take(entry -> entry.isOrphan);
  }

  /** Removes and returns the requests that no daemon has seen, which can safely be refused. */
  List<Message> takeUndelivered() {
    return take(
        entry -> !entry.wasDelivered && entry.message.isRequest() && entry.message.wantsResponse());
  }

  private List<Message> take(Predicate<Kept> which) {
    List<Message> taken = kept.values().stream().filter(which).map(entry -> entry.message).toList();
    taken.forEach(request -> release(ticket(request)));
    return taken.stream()
        .map(request -> request.withRoutes(request.routes().subList(1, request.routes().size())))
        .toList();
  }

  /** Whether a sender's leaving would end anything. */
  boolean hasRequestsOf(String sender) {
    return senders.containsKey(sender);
  }

  /** Returns it with its ticket, or null if there is no room. */
  @Nullable Message keepRequest(Message request) {
    Message ticketed = withTicket(request);
    Sender sender = senders.getOrDefault(request.sender(), new Sender());
    if (request.isDisconnection() && !sender.hasLeft && !request.payload().hasRemaining()) {
      // A disconnection is kept even over the quota, or the sender's streams would never end.
      sender.hasLeft = true;
      quota.charge(ticketed, ticketed.footprint());
    } else if (responseBytes > MAX_RESPONSE_BYTES || !quota.take(ticketed)) {
      return null;
    }
    sender.requests++;
    senders.put(request.sender(), sender);
    kept.put(ticket(ticketed), new Kept(ticketed));
    spill.kept(ticketed);
    return ticketed;
  }

  /** Never refuses: these tell how jobs ended, and there are only a few for each running job. */
  Message keepResponse(Message response) {
    Message ticketed = withTicket(response);
    responseBytes += ticketed.footprint();
    kept.put(ticket(ticketed), new Kept(ticketed));
    spill.kept(ticketed);
    return ticketed;
  }

  /** Notes a daemon's response. Returns it as Flux must get it, or null if nobody waits for it. */
  @Nullable Message answered(Message response) {
    List<String> routes = response.routes();
    Kept request = routes.isEmpty() ? null : kept.get(ticket(response));
    if (request == null) {
      return null;
    }
    if (request.message.isEndedBy(response)) {
      release(ticket(response));
    } else {
      responseBytes += response.footprint() - footprint(request.lastSent);
      request.lastSent = response;
    }
    return response.withRoutes(routes.subList(1, routes.size()));
  }

  void release(String ticket) {
    Kept done = kept.remove(ticket);
    if (done == null) {
      return;
    }
    spill.released(ticket);
    if (done.message.isResponse()) {
      responseBytes -= done.message.footprint();
      return;
    }
    responseBytes -= footprint(done.lastSent);
    quota.giveBack(done.message);
    Sender sender = senders.get(done.message.sender());
    if (sender != null && --sender.requests == 0) {
      senders.remove(done.message.sender());
    }
  }

  void replay(Consumer<Message> daemon) {
    for (Kept next : kept.values()) {
      if (next.lastSent != null) {
        daemon.accept(next.lastSent.asControl(RelayProtocol.RESUME));
      }
      if (!next.isOrphan) {
        daemon.accept(next.message);
      }
    }
  }

  int size() {
    return kept.size();
  }

  private Message withTicket(Message message) {
    List<String> routes = new ArrayList<>(message.routes());
    routes.add(0, Long.toString(++tickets));
    return message.withRoutes(routes);
  }

  private static String ticket(Message message) {
    return message.routes().get(0);
  }

  private static long footprint(@Nullable Message message) {
    return message == null ? 0 : message.footprint();
  }
}
