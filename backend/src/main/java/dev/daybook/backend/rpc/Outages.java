package dev.daybook.backend.rpc;

import dev.daybook.protocol.Errno;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Times when the journal can commit nothing. Every answer waits for a commit, so callers are then
 * told the cause instead of being left to wait. Any thread.
 */
public final class Outages {
  private final Set<Consumer<String>> waiting = ConcurrentHashMap.newKeySet();
  private volatile @Nullable String cause;

  public void begin(String why) {
    cause = why;
    waiting.forEach(waiter -> waiter.accept(why));
  }

  public void end() {
    cause = null;
  }

  /** Refuses a call during an outage. One that an outage finds unanswered fails then. */
  void admit(Call call) {
    Consumer<String> abandon =
        why ->
            call.acknowledge(
                CompletableFuture.failedFuture(
                    new RpcException(
                        Errno.EHOSTUNREACH,
                        why + "; the request may still take effect when one does")));
    waiting.add(abandon);
    call.onLanding(() -> waiting.remove(abandon));
    String why = cause;
    if (why != null) {
      throw new RpcException(
          Errno.EHOSTUNREACH, why + "; nothing was done, so try again when one does");
    }
  }

  /**
   * The usual answer or, if there is an outage before it comes, one that is made from the cause.
   */
  public <R> CompletableFuture<R> orInstead(
      Supplier<CompletableFuture<R>> usual, Function<String, R> instead) {
    CompletableFuture<R> answer = new CompletableFuture<>();
    Consumer<String> giveUp = why -> answer.complete(instead.apply(why));
    waiting.add(giveUp);
    String why = cause;
    if (why != null) {
      giveUp.accept(why);
    }
    return (answer.isDone() ? answer : usual.get().applyToEither(answer, Function.identity()))
        .whenComplete((value, failure) -> waiting.remove(giveUp));
  }
}
