package dev.daybook.backend.rpc;

import dev.daybook.protocol.Message;
import dev.daybook.scheduler.command.Caller;
import java.util.concurrent.CompletableFuture;

/**
 * Says whose a request on one connection is (RFC 12). A guest's header counts for nothing. The
 * owner's may name another user or role. For the socket's thread.
 */
final class Credentials {
  private final Caller peer;
  private final Accounts accounts;
  private final CompletableFuture<Caller> known;

  Credentials(Caller peer, Accounts accounts) {
    this.peer = peer;
    this.accounts = accounts;
    this.known = CompletableFuture.completedFuture(peer);
  }

  long peerUserid() {
    return peer.userid();
  }

  /**
   * The caller behind a request. The future never fails, and is complete already unless a user must
   * be looked up.
   */
  CompletableFuture<Caller> of(Message request) {
    boolean namesUser = request.userid() != Message.USERID_UNKNOWN;
    boolean namesRole = request.rolemask() != Message.ROLE_NONE;
    if (!peer.isOwner() || !(namesUser || namesRole)) {
      return known;
    }
    long userid = namesUser ? request.userid() : peer.userid();
    boolean isOwner = !namesRole || request.isOwners();
    return accounts
        .of(userid)
        .thenApply(account -> new Caller(userid, isOwner, request.isAdmins(), account));
  }
}
