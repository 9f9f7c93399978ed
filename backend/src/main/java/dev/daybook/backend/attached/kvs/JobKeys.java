package dev.daybook.backend.attached.kvs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.store.StoredSecrets;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.FluxJson;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.jobspec.Submission;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the KVS must hold of a job: its eventlog and R, and the J and jobspec that it runs from. */
public final class JobKeys {
  /** Where a signed J is kept among a job's secrets. Nobody else could sign it again. */
  private static final String SIGNED_J = "J";

  private static final Logger LOG = LoggerFactory.getLogger(JobKeys.class);

  /** The KVS has nothing of the job, or nothing that agrees with the journal. */
  static final int NOTHING = -1;

  private final StateDirectory dir;

  private final Supplier<Optional<JsonNode>> scheduling;

  JobKeys(StateDirectory dir, Supplier<Optional<JsonNode>> scheduling) {
    this.dir = dir;
    this.scheduling = scheduling;
  }

  /**
   * A submission from job-ingest, with what only its J has. The journal can then write J again, for
   * a requeued job or for a KVS that has lost it.
   */
  public static Submission withSecrets(Submission redacted, String j) {
    JobspecEnvelope envelope = JobspecEnvelope.open(j);
    byte[] secrets = Submission.secretsOf(Json.parse(envelope.jobspec()));
    if (!envelope.mechanism().equals(JobspecEnvelope.UNSIGNED)) {
      ObjectNode all = secrets == null ? Json.object() : (ObjectNode) Json.parse(secrets);
      secrets = Json.bytes(all.put(SIGNED_J, j));
    }
    return secrets == null
        ? redacted
        : new Submission(
            redacted.jobspec(),
            redacted.name(),
            redacted.arrayIndex(),
            redacted.dependencies(),
            secrets);
  }

  static String eventlogKey(JobId id) {
    return Kvs.directoryOf(id) + ".eventlog";
  }

  /** How many of a job's events an eventlog from the KVS has, or {@link #NOTHING}. */
  static int eventsIn(String stored, Job job) {
    List<Job.Logged> ours = job.datedEventlog();
    List<JsonNode> theirs = Kvs.entriesOf(stored);
    if (agreeing(theirs, ours) == theirs.size()) {
      return theirs.size();
    }
    // An ended job's eventlog that Flux wrote has details that ours lacks, so it stays.
    boolean bothEnded =
        !job.state().isActive()
            && theirs.get(theirs.size() - 1).path("name").asText().equals("clean");
    return bothEnded && job.submit().secrets() == null ? ours.size() : NOTHING;
  }

  /** How many events two eventlogs begin with alike. */
  static int agreeing(List<JsonNode> theirs, List<Job.Logged> ours) {
    int count = 0;
    while (count < theirs.size()
        && count < ours.size()
        && isSame(theirs.get(count), ours.get(count))) {
      count++;
    }
    return count;
  }

  private static boolean isSame(JsonNode entry, Job.Logged logged) {
    // Flux's own times are finer than ours.
    return entry.path("name").asText().equals(logged.event().eventName())
        && Timestamp.ofSeconds(entry.path("timestamp").asDouble()).equals(logged.time());
  }

  /** Adds what the KVS lacks, given how many events it has, and returns how many it will have. */
  int write(Job job, int stored, Kvs.Changes changes) {
    List<Job.Logged> eventlog = job.datedEventlog();
    if (stored >= eventlog.size()) {
      return stored;
    }
    StringBuilder lines = new StringBuilder();
    for (Job.Logged logged : eventlog.subList(Math.max(0, stored), eventlog.size())) {
      lines.append(Json.text(FluxJson.readable(logged.toJson()))).append('\n');
      JobEventType type = logged.event().type();
      if (type == JobEventType.ALLOC) {
        ObjectNode resources = ((JobEvent.Alloc) logged.event()).resources().toFluxJson();
        scheduling.get().ifPresent(key -> resources.set("scheduling", key));
        changes.put(Kvs.directoryOf(job.id()) + ".R", Json.text(resources));
      } else if (type == JobEventType.START && job.jobspec().simulation() != null) {
        // job-exec never hears of a simulated job, and flux job attach fails without this key.
        ObjectNode init =
            Json.object().put("timestamp", logged.time().seconds()).put("name", "init");
        changes.put(Kvs.directoryOf(job.id()) + ".guest.exec.eventlog", Json.text(init) + "\n");
      }
    }
    if (stored == NOTHING) {
      writeJobspec(job, changes);
      changes.put(eventlogKey(job.id()), lines.toString());
    } else {
      changes.append(eventlogKey(job.id()), lines.toString());
    }
    return eventlog.size();
  }

  private void writeJobspec(Job job, Kvs.Changes changes) {
    try {
      ObjectNode whole = StoredSecrets.jobspecToRun(dir, job);
      ObjectNode system = whole.withObject("/attributes/system");
      JsonNode signed = system.remove(SIGNED_J);
      changes.put(
          Kvs.directoryOf(job.id()) + ".J",
          signed != null ? signed.asText() : JobspecEnvelope.wrap(Json.bytes(whole), job.userid()));
      system.remove("environment");
      changes.put(Kvs.directoryOf(job.id()) + ".jobspec", Json.text(whole));
    } catch (IOException e) {
      LOG.warn("Cannot give Flux the jobspec of job {}: {}", job.id().f58Plain(), e.getMessage());
    }
  }
}
