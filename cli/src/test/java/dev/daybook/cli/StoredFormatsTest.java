package dev.daybook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.Daemon;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A state directory of each format version, written by the build that introduced it, with what that
 * build said of it. Never write one again: add another.
 */
class StoredFormatsTest extends CommandFixture {
  @ParameterizedTest
  @ValueSource(strings = {"format-1", "format-2", "format-2-clock"})
  void itOpensWholeFromItsSnapshotAndFromItsFirstRecord(String format, @TempDir Path scratch)
      throws IOException {
    Path fixture = Path.of("src/test/resources", format).toAbsolutePath();
    Path dir = copy(fixture.resolve("state"), scratch);
    List<JsonNode> jobs =
        Files.readAllLines(fixture.resolve("jobs.jsonl")).stream().map(Json::parse).toList();

    // A later build may have more attributes to show of the same events.
    assertThat(daybook("replay jobs " + dir + " --json").jsonLines())
        .<JsonNode>map(
            job ->
                ((ObjectNode) job)
                    .remove(
                        List.of(
                            "array_id",
                            "array_index",
                            "requeued_as",
                            "ngpus",
                            "memory_bytes",
                            "user")))
        .isEqualTo(jobs);
    assertThat(daybook("replay resources " + dir + " --json").jsonLines())
        .containsExactly(Json.parse(Files.readAllBytes(fixture.resolve("resources.json"))));
    assertThat(daybook("journal verify --state " + dir).code())
        .as("the snapshot equals a full replay, and the blobs are whole")
        .isZero();

    try (Daemon unused =
        Daemon.start(new StateDirectory(dir), new Daemon.Options(null, false, null, null, null))) {
      assertThat(states(daybook("jobs -a -A --json --state " + dir).jsonLines()))
          .isEqualTo(
              states(
                  jobs.stream()
                      .filter(job -> !job.get("name").asText().equals("purged"))
                      .toList()));
      assertThat(daybook("reservation list --state " + dir).out()).contains("fans");
    }
  }

  private static Map<String, String> states(List<JsonNode> jobs) {
    return jobs.stream()
        .collect(
            Collectors.toMap(
                job -> job.get("jobid").asText(),
                job -> job.get("state") + " " + job.path("result") + " " + job.path("suspended")));
  }
}
