package dev.daybook.backend.attached;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.util.List;

/**
 * Flux's job-list asks for the journal only when it is loaded. If its stream was lost with the
 * relay, it goes on listing stale jobs without an error, so it is loaded again.
 */
public record JobListModule(Broker broker, boolean isLoaded, boolean isWanted) {
  private static final String NAME = "job-list";

  /** Before the daemon answers as the job manager, which is when a starting instance loads it. */
  public static JobListModule find(Broker broker) throws IOException {
    List<String> loaded =
        Broker.await("list Flux's modules", broker.call("module.list", null))
            .path("mods")
            .findValuesAsText("name");
    return new JobListModule(broker, loaded.contains(NAME), loaded.contains("job-ingest"));
  }

  /** Once the daemon serves. */
  public void refresh() throws IOException {
    if (isLoaded && broker.isResumed()) {
      return;
    }
    if (isLoaded) {
      Broker.await(
          "unload job-list", broker.call("module.remove", Json.object().put("name", NAME)));
    }
    if (isLoaded || isWanted) {
      JsonNode request = Json.object().put("path", NAME).set("args", Json.array());
      Broker.await("load job-list", broker.call("module.load", request));
    }
  }
}
