package dev.daybook.statemachine.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.EventJson;
import dev.daybook.statemachine.event.FluxEvents;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Recordings;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobMachine;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Folds the journals of real Flux instances, and expects what Flux itself made of them. */
class FluxJournalsTest {
  private final Map<Long, Job> jobs = new HashMap<>();
  private final List<String> miswritten = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({"lifecycle", "outage-restart", "backfill"})
  void everyAttributeIsWhatJobListGave(String instance) {
    fold(instance);
    List<JsonNode> listed = Recordings.lines("instances/" + instance + "/expected.jsonl.gz");
    assertThat(jobs).isNotEmpty().hasSameSizeAs(listed);
    List<String> differences = new ArrayList<>();
    for (JsonNode flux : listed) {
      Job job = Objects.requireNonNull(jobs.get(flux.path("id").asLong()));
      JsonNode ours = new JobAttributes(List.of("all")).describe(job);
      ignoreOtherSchedulerNotes(flux, ours);
      Stream.concat(flux.propertyStream(), ours.propertyStream())
          .map(Map.Entry::getKey)
          .distinct()
          .filter(key -> !agree(flux.path(key), ours.path(key)))
          .forEach(
              key ->
                  differences.add(
                      "%s %s: Flux %s, ours %s%n"
                          .formatted(job.name(), key, flux.get(key), ours.get(key))));
    }
    assertThat(differences).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"lifecycle", "outage-restart", "backfill"})
  void everyEventIsWrittenBackAsFluxWroteIt(String instance) {
    fold(instance);
    assertThat(miswritten).isEmpty();
  }

  private void fold(String instance) {
    for (JsonNode response : Recordings.lines("instances/" + instance + "/job-journal.jsonl.gz")) {
      response.path("events").forEach(entry -> fold(response, entry));
    }
  }

  private void fold(JsonNode response, JsonNode entry) {
    long id = response.path("id").asLong();
    Timestamp time = FluxEvents.time(Fields.of(entry, ""));
    Fields context = Fields.of(entry, "").optionalObject("context");
    Job job = jobs.get(id);
    if (entry.path("name").asText().equals("annotations")) {
      return; // The scheduler's commentary: it is in no eventlog.
    }
    JobEvent event;
    if (job == null) {
      JobEvent.Submit submit =
          FluxEvents.submit(context, Submission.parse(response.path("jobspec")));
      jobs.put(id, JobMachine.create(new JobId(id), time, submit));
      event = submit;
    } else {
      ResourceSet resources =
          response.has("R")
              ? ResourceSet.fromJson(response.path("R"))
              : Inventory.EMPTY.toResourceSet();
      event = FluxEvents.read(entry.path("name").asText(), context, job.jobspec(), resources);
      jobs.put(id, JobMachine.apply(job, time, event));
    }
    if (event.type() == JobEventType.INVALIDATE) {
      jobs.remove(id);
    }
    // Flux repeats the job's memos in alloc; Daybook leaves them in their own events.
    if (entry.at("/context/annotations") instanceof ObjectNode annotations) {
      annotations.remove("user");
    }
    JsonNode written = EventJson.of(time, event);
    ignoreOtherSchedulerNotes(entry.path("context"), written.path("context"));
    if (!agree(entry, written)) {
      miswritten.add(entry + " became " + written + "\n");
    }
  }

  /** Daybook always gives sched-simple's summary. Fluxion has none, and Flux's restart loses it. */
  private static void ignoreOtherSchedulerNotes(JsonNode flux, JsonNode ours) {
    if (!flux.at("/annotations/sched/resource_summary").isMissingNode()) {
      return;
    }
    for (JsonNode holder : List.of(flux, ours)) {
      if (holder.path("annotations") instanceof ObjectNode annotations) {
        annotations.remove("sched");
        if (annotations.isEmpty()) {
          ((ObjectNode) holder).remove("annotations");
        }
      }
    }
  }

  /** Equal, with fractions compared to the microsecond. */
  private static boolean agree(JsonNode flux, JsonNode ours) {
    return flux.equals((a, b) -> sameValue(a, b) ? 0 : 1, ours);
  }

  private static boolean sameValue(JsonNode a, JsonNode b) {
    if (a.isFloatingPointNumber() && b.isFloatingPointNumber()) {
      return Math.abs(a.asDouble() - b.asDouble()) < 1e-6;
    }
    return (a.isIntegralNumber() && b.isIntegralNumber()) ? a.asLong() == b.asLong() : a.equals(b);
  }
}
