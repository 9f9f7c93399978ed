package dev.daybook.backend.attached;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.backend.attached.resources.FluxResources;
import dev.daybook.backend.engine.ConfigFile;
import dev.daybook.backend.engine.Reloader;
import dev.daybook.backend.engine.SystemClock;
import dev.daybook.backend.rpc.Router;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.ConfigLayers;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An attached daemon's configuration: Flux's, with the file of {@code --config} on top of it. */
public final class SiteConfiguration {
  private final Broker broker;
  private final @Nullable Path file;
  private final FluxResources resources;
  private final BrokerRun run;

  /** How many runs of {@code daybook reload --force} are waiting for Flux to offer its files. */
  private final AtomicInteger forcing = new AtomicInteger();

  // The two parts of the configuration in force. Only a reload changes them.
  private volatile JsonNode ofFlux;
  private volatile JsonNode ofFile;

  public SiteConfiguration(
      Broker broker, @Nullable Path file, FluxResources resources, BrokerRun run)
      throws IOException {
    this.broker = broker;
    this.file = file;
    this.resources = resources;
    this.run = run;
    this.ofFlux = Broker.await("read Flux's configuration", broker.call("config.get", null));
    this.ofFile = readFile(file);
  }

  private static JsonNode readFile(@Nullable Path file) throws IOException {
    return file == null ? Json.object() : ConfigFile.read(file, document -> document);
  }

  public Config read() {
    try {
      return combine(ofFlux, ofFile, run.jobtapChanges());
    } catch (FormatException e) {
      throw new FormatException(
          "Flux's configuration" + (file == null ? "" : ", with " + file) + ": " + e.getMessage());
    }
  }

  private Config combine(JsonNode flux, JsonNode own, List<JsonNode> jobtapChanges) {
    ObjectNode combined = ConfigLayers.attached(flux, own, jobtapChanges);
    if (combined.at("/job-manager/housekeeping/use-systemd-unit").asBoolean()) {
      broker.log(
          true,
          "job-manager.housekeeping.use-systemd-unit is deprecated in Flux, and does nothing");
    }
    return resources.configure(combined);
  }

  /** The path of flux-imp, if the site has one. */
  public Optional<String> imp() {
    return Optional.ofNullable(ofFlux.at("/exec/imp").textValue());
  }

  public void addTo(Router router, Reloader reloader) {
    router.add("daybook.config-offer", call -> call.acknowledge(offered(call.fields(), reloader)));
  }

  private CompletableFuture<?> offered(Fields offer, Reloader reloader) {
    return reloader.inTurn(
        () -> {
          if (offer.number("expires") < new SystemClock().wall().seconds()) {
            throw Rejection.invalid("Daybook was too slow to take it; try again");
          }
          return apply(reloader, offer.object("config").node(), readFile(file), forcing.get() > 0);
        });
  }

  /** Has Flux read its files again, which it offers us if they have changed, then reads our own. */
  public CompletableFuture<?> reload(Reloader reloader, boolean force) {
    forcing.addAndGet(force ? 1 : 0);
    return broker
        .call("attr.get", Json.object().put("name", "config.path"))
        .handle((path, none) -> none == null)
        .thenCompose(
            hasFiles ->
                hasFiles
                    ? broker.call("config.reload", null)
                    : CompletableFuture.completedFuture(Json.object()))
        .whenComplete((answer, failure) -> forcing.addAndGet(force ? -1 : 0))
        .thenCompose(
            answer -> reloader.inTurn(() -> apply(reloader, ofFlux, readFile(file), force)));
  }

  /** Flux has described its nodes anew. They are facts, so jobs that no longer fit must fail. */
  public CompletableFuture<?> takeNewNodes(Reloader reloader) {
    return reloader.inTurn(
        () -> {
          resources.useLatestNodes();
          return apply(reloader, ofFlux, ofFile, true);
        });
  }

  /** Takes a directive of {@code flux jobtap}, which lasts until Flux restarts. */
  CompletableFuture<?> changeJobtap(Reloader reloader, JsonNode directive) {
    return reloader.inTurn(
        () -> {
          List<JsonNode> changes =
              Stream.concat(run.jobtapChanges().stream(), Stream.of(directive)).toList();
          Config taken =
              reloader.apply(combine(ofFlux, ofFile, changes), false, resources.alignment());
          run.setJobtapChanges(changes);
          return taken;
        });
  }

  private Config apply(Reloader reloader, JsonNode flux, JsonNode own, boolean force)
      throws IOException {
    Config taken =
        reloader.apply(combine(flux, own, run.jobtapChanges()), force, resources.alignment());
    ofFlux = flux;
    ofFile = own;
    return taken;
  }
}
