package dev.daybook.backend.rpc.feed;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.protocol.Errno;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.StateView;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/** The streams behind Flux's {@code JournalConsumer} and {@code ResourceJournalConsumer}. */
final class FeedService {
  /** Each holds a file open, and a cut of the jobs until its backlog has been read. */
  private static final int MAX_CONSUMERS = 64;

  private final Services services;
  private final Timestamp started;
  private final Semaphore places = new Semaphore(MAX_CONSUMERS);

  private final StatsService stats;

  FeedService(Services services, Timestamp started, StatsService stats) {
    this.stats = stats;
    this.services = services;
    this.started = started;
  }

  void addTo(Router router) {
    router.addStream(
        "job-manager.events-journal", call -> serve(call, () -> jobs(call), stats::addListeners));
    router.addStream(
        "resource.journal",
        call -> serve(call, () -> cut(new ResourceFeed(started)::cut), change -> {}));
  }

  private CompletableFuture<JournalFeed.Content> jobs(Call call) {
    JobFeed feed = JobFeed.parse(call.fields());
    if (call.request().routes().isEmpty()) {
      return cut(feed::cut);
    }
    ResumableJobFeed routed = new ResumableJobFeed(feed, services.dir());
    Optional<JsonNode> lastSent = call.resumesAfter();
    return cut(ResumableJobFeed.Cut::of)
        .thenCompose(
            now ->
                JournalFeed.query(
                    services,
                    () ->
                        lastSent.isPresent()
                            ? routed.resume(lastSent.get(), now)
                            : routed.start(now)));
  }

  private <R> CompletableFuture<R> cut(BiFunction<StateView, Long, R> cutter) {
    return services.read(state -> cutter.apply(state, services.log().lastSeq()));
  }

  private void serve(
      Call call, Supplier<CompletableFuture<JournalFeed.Content>> opening, IntConsumer listeners) {
    if (!call.isStreaming()) {
      throw new RpcException(Errno.EPROTO, "a journal needs the streaming flag");
    }
    call.when(
        opening.get(),
        content -> {
          if (!places.tryAcquire()) {
            throw new RpcException(
                Errno.EAGAIN,
                "there are " + MAX_CONSUMERS + " journal consumers already; use daybook tail");
          }
          listeners.accept(1);
          Runnable leave =
              () -> {
                listeners.accept(-1);
                places.release();
              };
          call.stream(new JournalFeed(services, call, content, leave));
        });
  }
}
