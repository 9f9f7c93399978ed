package dev.daybook.backend.attached;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.backend.attached.kvs.JobManagerCheckpoint;
import dev.daybook.backend.attached.kvs.Kvs;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/**
 * One run of the broker of rank 0, which may see several daemons. A file remembers which run the
 * last daemon served, and what was to last until Flux restarts.
 */
public final class BrokerRun {
  private final Path file;
  private final String startTime;
  private final boolean isNew;
  private final boolean isRestart;
  private List<JsonNode> jobtapChanges;

  private BrokerRun(Path file, String startTime, JsonNode last, boolean hasRunBefore) {
    this.file = file;
    this.startTime = startTime;
    this.isNew = !last.path("starttime").asText().equals(startTime);
    this.isRestart = isNew && hasRunBefore;
    this.jobtapChanges = isNew ? List.of() : last.path("jobtap").valueStream().toList();
  }

  public static BrokerRun find(Broker broker, StateDirectory dir) throws IOException {
    Path file = dir.root().resolve("flux-run.json");
    JsonNode last =
        Files.exists(file) && Files.size(file) > 0
            ? Json.parse(Files.readAllBytes(file))
            : Json.object();
    boolean hasRunBefore = !last.isEmpty() || JobManagerCheckpoint.read(new Kvs(broker)).exists();
    return new BrokerRun(
        file, FluxInstance.attribute(broker, "broker.starttime"), last, hasRunBefore);
  }

  /** Whether no daemon of this state directory has served this run. */
  public boolean isNew() {
    return isNew;
  }

  /** Whether it is new, and is not the instance's first. */
  public boolean isRestart() {
    return isRestart;
  }

  /** The plugins that {@code flux jobtap} has loaded and removed during this run of the broker. */
  synchronized List<JsonNode> jobtapChanges() {
    return jobtapChanges;
  }

  synchronized void setJobtapChanges(List<JsonNode> changes) throws IOException {
    jobtapChanges = List.copyOf(changes);
    record();
  }

  /** Call it once all that follows from a new run is durable. */
  public synchronized void record() throws IOException {
    ObjectNode json = Json.object().put("starttime", startTime);
    json.putArray("jobtap").addAll(jobtapChanges);
    Path draft = Files.write(Path.of(file + ".new"), Json.bytes(json));
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }
}
