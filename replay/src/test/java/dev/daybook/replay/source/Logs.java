package dev.daybook.replay.source;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.usage.UsageKey;
import dev.daybook.replay.usage.UsageQuery;
import dev.daybook.replay.usage.UsageReport;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.query.JobAttributes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A log as it was opened, and what it answers. */
record Logs(History history, List<String> warnings) {
  static Logs of(Path path) throws IOException {
    List<String> warnings = new ArrayList<>();
    return new Logs(Sources.open(path, warnings::add, (seq, total) -> {}), warnings);
  }

  static Logs of(Path dir, String text) throws IOException {
    return of(Files.writeString(Files.createTempFile(dir, "log", ""), text));
  }

  /** In the order of their submission. */
  List<JsonNode> jobs() throws IOException {
    JobAttributes all = new JobAttributes(JobAttributes.EVERYTHING);
    return history.at(Until.END).select(job -> true).stream().<JsonNode>map(all::describe).toList();
  }

  /** Some attributes of each job, parted by spaces. */
  List<String> show(String... pointers) throws IOException {
    return jobs().stream()
        .map(
            job ->
                Stream.of(pointers)
                    .map(pointer -> job.at("/" + pointer).asText("-"))
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  List<ObjectNode> usage(UsageKey... keys) throws IOException {
    return UsageReport.of(
            history,
            Until.END,
            new UsageQuery(List.of(keys), Timestamp.EPOCH, Timestamp.NEVER, LocalZone.rules()),
            job -> true)
        .rows()
        .toList();
  }
}
