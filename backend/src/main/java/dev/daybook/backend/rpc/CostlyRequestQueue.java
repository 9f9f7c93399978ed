package dev.daybook.backend.rpc;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Serves each guest's costly requests one at a time. A guest so keeps at most one of the query
 * threads busy, and has at most one large answer in the making. Any connection's thread may call.
 */
final class CostlyRequestQueue {
  /** For each guest who is being served, the end of their latest request's turn. */
  private final Map<Long, CompletableFuture<Call>> latest = new ConcurrentHashMap<>();

  void serve(Call call, Consumer<Call> handler) {
    if (call.caller().isOwner()) {
      handler.accept(call);
      return;
    }
    long userid = call.caller().userid();
    CompletableFuture<Call> turn = new CompletableFuture<>();
    CompletableFuture<Call> previous = latest.put(userid, turn);
    call.onLanding(
        () -> {
          latest.remove(userid, turn);
          turn.complete(call);
        });
    if (previous == null) {
      call.unlessAbandoned(handler);
    } else {
      call.when(previous, unused -> call.unlessAbandoned(handler));
    }
  }
}
