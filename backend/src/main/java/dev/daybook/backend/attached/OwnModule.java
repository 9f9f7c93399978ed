package dev.daybook.backend.attached;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.CompletableFuture;

/** The daemon is no module of the broker, so it loads small ones for what only a module can do. */
enum OwnModule {
  /** Flux offers a new configuration only to its modules. This one passes each offer on. */
  CONFIG_FORWARDER("job-manager-daybook"),

  /** Sites' scripts remove, reload and inspect a module of this name. It passes listings on. */
  JOB_LIST("job-list");

  private final String moduleName;

  OwnModule(String moduleName) {
    this.moduleName = moduleName;
  }

  /**
   * Loads the module, unless an earlier daemon already has. Another of its name gives way: Flux's
   * own job-list would list stale jobs for good if its journal stream had been lost with a relay.
   */
  CompletableFuture<?> load(Broker broker, StateDirectory dir) throws IOException {
    Path file = dir.root().resolve(moduleName + ".py").toAbsolutePath();
    try (InputStream source =
        requireNonNull(OwnModule.class.getResourceAsStream(moduleName + ".py"))) {
      Files.copy(source, file, StandardCopyOption.REPLACE_EXISTING);
    }
    JsonNode request = Json.object().put("path", file.toString()).set("args", Json.array());
    return broker
        .call("module.list", null)
        .thenCompose(
            list ->
                list.findValuesAsText("path").contains(file.toString())
                    ? CompletableFuture.completedFuture(list)
                    : remove(broker).thenCompose(unused -> broker.call("module.load", request)));
  }

  /** Removes the module. This never fails, since it may not be loaded. */
  CompletableFuture<?> remove(Broker broker) {
    return broker
        .call("module.remove", Json.object().put("name", moduleName))
        .exceptionally(gone -> Json.object());
  }
}
