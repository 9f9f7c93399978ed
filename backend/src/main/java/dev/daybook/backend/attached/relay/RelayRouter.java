package dev.daybook.backend.attached.relay;

import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides where each message goes. It does no input or output of its own. */
final class RelayRouter {
  /** Far above what an overlay makes, and low enough that a daemon can always answer. */
  private static final int MAX_ROUTES = 64;

  private static final int MAX_ROUTE_CHARS = 254;

  private static final String NO_DAEMON =
      "Daybook, the job manager, is not running; see its log on rank 0";

  private final Consumer<Message> broker;
  private final UnfinishedMessages backlog;
  private final OutstandingRequests outgoing = new OutstandingRequests();
  private @Nullable Consumer<Message> daemon;
  private boolean hadDaemon;

  private boolean hasGivenUp;

  RelayRouter(Consumer<Message> broker, UnfinishedMessages backlog) {
    this.broker = broker;
    this.backlog = backlog;
  }

  /** No daemon has come for too long, so clients are refused until one does. */
  void giveUp() {
    hasGivenUp = daemon == null;
    if (hasGivenUp) {
      backlog.takeUndelivered().forEach(request -> refuse(request, Errno.EAGAIN, NO_DAEMON));
    }
  }

  Message hello(String brokerIdentity) {
    return Message.control(
        RelayProtocol.HELLO,
        List.of(
            RelayProtocol.VERSION,
            Long.toString(ProcessHandle.current().pid()),
            brokerIdentity,
            Integer.toString(outgoing.base()),
            Boolean.toString(hadDaemon)));
  }

  void fromBroker(Message message) {
    if (message.isRequest()) {
      request(message);
    } else if (message.isResponse() && message.matchtag() != 0) {
      pass(outgoing.answered(message), daemon);
    } else if (message.isResponse() && message.isOwners()) {
      // Nothing but its role shows that an untagged response is job-exec's.
      pass(backlog.keepResponse(message), daemon);
    }
  }

  /** The broker sent something that is too large or garbled. */
  void unreadable(Message remains, int errnum, String why) {
    if (remains.isResponse()) {
      fromBroker(remains.error(errnum, why).from(remains.userid(), remains.rolemask()));
    } else {
      refuse(remains, errnum, why);
    }
  }

  private void request(Message request) {
    List<String> routes = request.routes();
    if (routes.isEmpty()
        || routes.size() > MAX_ROUTES
        || routes.stream().anyMatch(route -> route.isEmpty() || route.length() > MAX_ROUTE_CHARS)) {
      refuse(request, Errno.EPROTO, "garbled message: its routes are not a broker's");
    } else if (hasGivenUp && request.wantsResponse()) {
      refuse(request, Errno.EAGAIN, NO_DAEMON);
    } else if (!request.isDisconnection() || backlog.hasRequestsOf(request.sender())) {
      Message kept = backlog.keepRequest(request);
      if (kept == null) {
        refuse(request, Errno.EAGAIN, "too many requests wait for the job manager; try again");
      }
      pass(kept, daemon);
    }
  }

  private void refuse(Message request, int errnum, String why) {
    if (request.wantsResponse()) {
      broker.accept(request.error(errnum, why));
    }
  }

  /** {@code replies} is the way back to that daemon. */
  void fromDaemon(Message message, Consumer<Message> replies) {
    if (message.isRequest()) {
      outgoing.sent(message);
      broker.accept(message);
    } else if (message.isResponse()) {
      pass(backlog.answered(message), broker);
    } else if (message.topic().equals(RelayProtocol.ACK)) {
      message.routes().forEach(backlog::release);
    } else if (message.topic().equals(RelayProtocol.END_ORPHANS)) {
      backlog
          .takeOrphans()
          .forEach(
              stream ->
                  refuse(stream, Errno.ECONNRESET, "the job manager has restarted; ask again"));
    } else if (message.topic().equals(RelayProtocol.ATTACH)) {
      hasGivenUp = false;
      Relay.log("A daemon has attached, and gets " + backlog.size() + " kept messages");
      daemon = replies;
      hadDaemon = true;
      backlog.replay(replies);
    }
  }

  void daemonLeft() {
    if (daemon != null) {
      daemon = null;
      backlog.noteDelivered();
      outgoing.abandon(broker);
      Relay.log("The daemon has gone, and left " + backlog.size() + " messages");
    }
  }

  private static void pass(@Nullable Message message, @Nullable Consumer<Message> to) {
    if (message != null && to != null) {
      to.accept(message);
    }
  }
}
