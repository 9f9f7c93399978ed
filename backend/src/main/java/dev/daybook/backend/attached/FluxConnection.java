package dev.daybook.backend.attached;

import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.backend.attached.broker.BrokerLink;
import dev.daybook.backend.attached.kvs.Kvs;
import dev.daybook.backend.attached.kvs.KvsMirror;
import dev.daybook.backend.attached.resources.FluxResources;
import dev.daybook.backend.host.ProcessUser;
import dev.daybook.journal.StateDirectory;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * What the daemon has of a Flux instance once it has reached the broker.
 *
 * @param thread where the mirror and the executor keep their state
 * @param ended completes when Flux shuts down, and fails if Flux is lost
 */
record FluxConnection(
    Broker broker,
    Kvs kvs,
    KvsMirror mirror,
    FluxResources resources,
    BrokerRun run,
    SiteConfiguration site,
    ScheduledExecutorService thread,
    CompletableFuture<@Nullable Void> ended) {
  @SuppressWarnings("FutureReturnValueIgnored") // Both futures only complete ended.
  static FluxConnection open(Attached mode) throws IOException {
    StateDirectory dir = mode.dir();
    ScheduledExecutorService thread =
        Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("flux", true));
    mode.parts().onClose(thread::shutdownNow);
    Broker broker = mode.parts().keep(BrokerLink.open(dir, mode.brokerSocket()));
    FluxInstance.check(broker, ProcessUser.THIS.userid());
    CompletableFuture<?> modules =
        CompletableFuture.allOf(
            OwnModule.CONFIG_FORWARDER.load(broker, dir), OwnModule.JOB_LIST.load(broker, dir));
    Kvs kvs = new Kvs(broker);
    FluxResources resources = FluxResources.acquire(broker, mode.engine());
    BrokerRun run = BrokerRun.find(broker, dir);
    // From here on Flux cannot change its configuration without our knowing.
    Broker.await("load Daybook's modules into Flux", modules);
    FluxConnection flux =
        new FluxConnection(
            broker,
            kvs,
            new KvsMirror(kvs, dir, thread, resources::scheduling),
            resources,
            run,
            new SiteConfiguration(broker, mode.configFile(), resources, run),
            thread,
            new CompletableFuture<>());
    broker.lost().thenRun(() -> flux.fail("the connection to the broker is gone"));
    resources.ended().thenAccept(flux::fail);
    return flux;
  }

  private void fail(String why) {
    ended.completeExceptionally(new IOException("detached from Flux, as " + why));
  }
}
