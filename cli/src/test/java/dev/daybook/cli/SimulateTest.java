package dev.daybook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SimulateTest extends CommandFixture {
  @TempDir Path files;

  @Test
  void anOutcomeWrittenAsAJournalCanBeReplayedAndSimulatedAgain() throws IOException {
    Path trace =
        Files.writeString(
            files.resolve("t.swf"),
            """
        ; MaxProcs: 4
        1  0 0 100 3 -1 -1 3 100 -1 1 1 1 -1 -1 -1 -1 -1
        2 10 0 100 4 -1 -1 4 200 -1 1 2 1 -1 -1 -1 -1 -1
        3 20 0  50 1 -1 -1 1  50 -1 1 1 1 -1 -1 -1 -1 -1
        4 30 0   0 1 -1 -1 1  50 -1 1 1 1 -1 -1 -1 -1 -1
        """);
    Path journal = files.resolve("out");
    String fcfs = "replay simulate " + trace + " --policy fcfs -o " + journal;

    assertThat(daybook(fcfs).out())
        .containsPattern("fcfs +3 +1m30s +3m00s")
        .contains("skipped 1: no run time");
    assertThat(daybook(fcfs).err()).contains("already has a journal");
    assertThat(daybook("replay jobs " + journal + " --at 946684850 -f pending").out())
        .contains("swf-2", "swf-3")
        .doesNotContain("swf-1");

    JsonNode easy =
        Json.parse(daybook("replay simulate " + journal + " --policy easy --json").out());
    assertThat(easy.get("mean_wait").asDouble()).isEqualTo(30);
    assertThat(easy.at("/actual/mean_wait").asDouble()).isEqualTo(90);
  }
}
