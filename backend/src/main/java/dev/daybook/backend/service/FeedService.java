package dev.daybook.backend.service;

import dev.daybook.backend.protocol.Errno;
import dev.daybook.backend.server.Call;
import dev.daybook.backend.server.Router;
import dev.daybook.backend.server.RpcException;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.State;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;

/** The streams behind Flux's {@code JournalConsumer} and {@code ResourceJournalConsumer}. */
final class FeedService {
  /** Each holds a file open, and a cut of the jobs until its backlog has been read. */
  private static final int MAX_CONSUMERS = 64;

  private final Services services;
  private final Timestamp started;
  private final Semaphore places = new Semaphore(MAX_CONSUMERS);

  FeedService(Services services, Timestamp started) {
    this.services = services;
    this.started = started;
  }

  void addTo(Router router) {
    router.addStream(
        "job-manager.events-journal", call -> serve(call, JobFeed.parse(call.fields())::cut));
    router.addStream("resource.journal", call -> serve(call, new ResourceFeed(started)::cut));
  }

  private void serve(Call call, BiFunction<State, Long, JournalFeed.Content> cut) {
    if (!call.isStreaming()) {
      throw new RpcException(Errno.EPROTO, "a journal needs the streaming flag");
    }
    call.when(
        services.read(state -> cut.apply(state, services.journal().lastSeq())),
        content -> {
          if (!places.tryAcquire()) {
            throw new RpcException(
                Errno.EAGAIN,
                "there are " + MAX_CONSUMERS + " journal consumers already; use daybook tail");
          }
          call.stream(new JournalFeed(services, call, content, places::release));
        });
  }
}
