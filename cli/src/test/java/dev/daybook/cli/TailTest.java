package dev.daybook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TailTest extends CommandFixture {
  private static final String TAIL =
      "tail --state " + Path.of("../examples/incident").toAbsolutePath();
  private static final String CLIMATE = "fi2q4gnoy";

  @Test
  void eventsAreChosenByNameJobAndTime() {
    assertThat(names(TAIL + " --event DOWN,shrink")).containsExactly("down", "shrink");
    assertThat(names(TAIL + " --job " + CLIMATE + " --event submit,clean"))
        .containsExactly("submit", "clean");
    assertThat(
            names(
                TAIL
                    + " --event drain,undrain,down,shrink --since 2026-11-18T01:00Z --until 2026-11-18T04:00Z"))
        .containsExactly("undrain", "down");
  }

  @Test
  void aUsersEventsAreKnownEvenWhenTheirJobWasSubmittedBeforeTheCursor() {
    List<JsonNode> theirs = daybook(TAIL + " --user 1001").jsonLines();
    assertThat(theirs).isEqualTo(daybook(TAIL + " --job " + CLIMATE).jsonLines());

    assertThat(
            daybook(TAIL + " --user 1001 --after " + theirs.get(3).get("cursor").asText())
                .jsonLines())
        .isNotEmpty()
        .isEqualTo(theirs.subList(4, theirs.size()));
  }

  @Test
  void aCursorFileResumesExactlyWhereTheLastRunStopped(@TempDir Path scratch) throws IOException {
    Path file = scratch.resolve("cursor");
    String resuming = TAIL + " --cursor-file " + file;

    String first = daybook(resuming + " --until 2026-11-18T03:00Z").out();
    String second = daybook(resuming).out();

    assertThat(List.of(first, second)).doesNotContain("");
    assertThat(first + second).isEqualTo(daybook(TAIL).out());
    assertThat(daybook(resuming)).isEqualTo(new Result(0, "", ""));
    Files.writeString(file, "oops");
    assertThat(daybook(resuming).err()).contains(file + ": ", "not a cursor");
  }

  private List<String> names(String line) {
    return daybook(line).jsonLines().stream().map(event -> event.get("name").asText()).toList();
  }
}
