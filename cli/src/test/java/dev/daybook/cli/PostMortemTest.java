package dev.daybook.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.print.Csv;
import dev.daybook.cli.print.Terminal;
import dev.daybook.statemachine.format.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The questions of docs/guides/post-mortems.md, asked of the history that ships with it. */
class PostMortemTest extends CommandFixture {
  private static final Path INCIDENT = Path.of("../examples/incident").toAbsolutePath();
  private static final String CLIMATE = "fi2q4gnoy";
  private static final String PUBLISH = "f4ciZzWNUR";

  @Test
  void whySplitsALongWaitAndNamesTheCulprits() {
    JsonNode why = Json.parse(daybook("replay why " + INCIDENT + " " + CLIMATE + " --json").out());

    assertThat(why.get("waited").asDouble()).isCloseTo(9 * 3600 + 50 * 60, within(60.0));
    assertThat(why.get("intervals").findValuesAsText("cause"))
        .containsExactly(
            "nodes-unavailable",
            "queue-stopped",
            "resources-busy",
            "backend-down",
            "resources-busy");
    assertThat(why.at("/intervals/0/detail").asText())
        .isEqualTo("node[05-07] drained (fan tray replacement)");
  }

  @Test
  void theJobThatHeldTheNodesToTheEndIsNamedFirst() {
    JsonNode why = Json.parse(daybook("replay why " + INCIDENT + " " + CLIMATE + " --json").out());
    String holder = why.at("/intervals/4/jobs/0").asText();

    assertThat(daybook("replay jobs " + INCIDENT + " --name blast --json").jsonLines())
        .extracting(job -> job.get("id").asText())
        .contains(holder);
  }

  @Test
  void anInstantAfterTheEndOfHistoryIsCutToIt() {
    Result later = daybook("replay jobs " + INCIDENT + " --at 2099-01-01");

    assertThat(later.err()).contains("history ends at 2026-11-18");
    assertThat(later.out()).isEqualTo(daybook("replay jobs " + INCIDENT).out());
  }

  @ParameterizedTest
  @ValueSource(strings = {"jobs", "jobs --json", "jobs --csv", "resources", "resources --json"})
  void everyFormOfOutputOwnsUpToADamagedSource(String question) {
    Path dump = Path.of("../replay/src/test/resources/flux/instances").toAbsolutePath();

    assertThat(daybook("replay " + question + " " + cutShort(dump)).out())
        .containsAnyOf("source_warnings", "may be incomplete");
  }

  private Path cutShort(Path instances) {
    try (Stream<Path> files = Files.walk(instances)) {
      byte[] whole =
          Files.readAllBytes(
              files.filter(file -> file.endsWith("dump.tgz")).sorted().findFirst().orElseThrow());
      Path dir = Files.createDirectory(state.resolve("dumps"));
      Files.write(dir.resolve("whole.tgz"), whole);
      Files.write(dir.resolve("cut.tgz"), Arrays.copyOf(whole, whole.length * 3 / 4));
      return dir;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void tailRefusesAnEventThatThereIsNoneOfAndACursorFileThatIsADevice() {
    assertThat(daybook("tail --state " + INCIDENT + " --event subimt").err())
        .contains("no event is named \"subimt\"", "submit");
    assertThat(daybook("tail --state " + INCIDENT + " --cursor-file /dev/zero").err())
        .contains("not a regular file")
        .hasLineCount(1);
  }

  @Test
  void whyFindsTheNodeBehindAFailedChainAndTheLiveCommandAgrees() {
    String replayed = daybook("replay why " + INCIDENT + " " + PUBLISH).out();

    assertThat(replayed)
        .contains("(assemble), 2 dependencies back: node-failure", "down node12 (no heartbeat)");
    assertThat(daybook("why --state " + INCIDENT + " " + PUBLISH).out()).isEqualTo(replayed);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "replay resources %s",
        "replay eventlog %s " + PUBLISH,
        "replay why %s " + PUBLISH,
        "replay node %s node12",
        "replay diff %s --from-seq 9 --to-seq 30",
        "journal verify %s"
      })
  void theDirectoryMayBeAnArgumentOrAnOptionOrTheUsualOne(String line) {
    Result named = daybook(line.formatted(INCIDENT));

    assertThat(named.code()).isZero();
    assertThat(daybook(line.formatted("--state " + INCIDENT))).isEqualTo(named);
    environment.put("DAYBOOK_STATE", INCIDENT.toString());
    assertThat(daybook(line.replace(" %s", ""))).isEqualTo(named);
  }

  @ParameterizedTest
  @ValueSource(strings = {"backup", "salvage"})
  void aCopyIsOfTheDirectoryThatIsNamedFirst(String command, @TempDir Path copy) {
    assertThat(daybook("journal " + command + " " + INCIDENT + " " + copy).code()).isZero();

    assertThat(daybook("replay jobs " + copy).out()).contains("climate");
  }

  @Test
  void aNarrowTerminalGetsTheWholeExplanationInMoreLines() {
    columns = 80;

    String why = daybook("replay why " + INCIDENT + " " + CLIMATE).out();

    assertThat(why.lines()).allMatch(line -> line.length() <= 80);
    assertThat(why)
        .doesNotContain("...")
        .containsIgnoringWhitespaces("node[05-07] drained (fan tray replacement)");
  }

  @Test
  void anAsciiLocaleGetsIdsThatCanBeTypedEvenInANote() {
    charset = US_ASCII;

    assertThat(daybook("replay jobs " + INCIDENT + " --name publish").out())
        .contains(PUBLISH, "after-success=f4ciZzWNUQ");
  }

  @Test
  void tailKnowsTheLastJob() {
    environment.put("DAYBOOK_STATE", INCIDENT.toString());
    JsonNode last = Json.parse(daybook("why last --json").out()).get("id");

    assertThat(daybook("tail --job last").jsonLines())
        .extracting(event -> event.get("id"))
        .containsOnly(last);
  }

  @Test
  void whyAtAnEarlierInstantEndsThere() {
    JsonNode why =
        Json.parse(
            daybook("replay why " + INCIDENT + " " + CLIMATE + " --json --at 2026-11-17T19:30Z")
                .out());

    assertThat(why.get("state").asText()).isEqualTo("SCHED");
    assertThat(why.get("waited").asDouble()).isEqualTo(3600);
  }

  @Test
  void nodeListsWhatWasRunningAndWhatHappened() {
    Result node = daybook("replay node " + INCIDENT + " node12 --since 2026-11-18T03:00Z --json");

    assertThat(node.jsonLines())
        .extracting(entry -> entry.get("name").asText() + " " + entry.path("job_name").asText())
        .containsExactly(
            "alloc assemble",
            "down ",
            "exception assemble",
            "finish assemble",
            "free assemble",
            "shrink ");
    assertThat(daybook("replay node " + INCIDENT + " node99").err()).contains("no node is named");
  }

  @Test
  void diffListsOnlyWhatChanged() {
    Result diff =
        daybook(
            "replay diff "
                + INCIDENT
                + " --from 2026-11-18T03:11:59Z --to 2026-11-18T03:12Z --json");

    assertThat(diff.jsonLines())
        .extracting(
            change ->
                change.get("name").asText()
                    + ": "
                    + change.path("from").asText()
                    + " > "
                    + change.get("to").asText())
        .contains(
            "node12: up > down (no heartbeat)",
            "assemble: RUN > FAILED",
            "publish: DEPEND > FAILED")
        .hasSizeLessThan(7);
    assertThat(daybook("replay diff " + INCIDENT + " --from-seq 9 --to-seq 3").code()).isEqualTo(2);
  }

  @Test
  void jobsAndResourcesComeAsCsv() {
    assertThat(daybook("replay jobs " + INCIDENT + " --name climate --csv").out().lines())
        .hasSize(2)
        .last()
        .asString()
        .contains("\"climate\",\"INACTIVE\",\"COMPLETED\"", "\"node[01-10,13-16]\"");
    assertThat(daybook("replay resources " + INCIDENT + " --csv").out())
        .startsWith("rank,host,state,")
        .contains("11,\"node12\",\"shrunk\",\"power supply failed\"");
  }

  @Test
  void aCellThatLooksLikeAFormulaStaysText() {
    var out = new ByteArrayOutputStream();
    Terminal terminal = new Terminal(out, out, UTF_8, () -> 80);

    new Csv(terminal, List.of("name", "offset"))
        .add(Json.object().put("name", "=HYPERLINK(\"x\")").put("offset", -1));
    terminal.flush();

    assertThat(out.toString(UTF_8)).isEqualTo("name,offset\n\"'=HYPERLINK(\"\"x\"\")\",-1\n");
  }

  @Test
  void aDamagedJournalIsReadAsFarAsItGoesAndLeftAsItWas(@TempDir Path copy) throws IOException {
    Path segment;
    try (Stream<Path> files = Files.walk(copy(INCIDENT, copy))) {
      segment = files.filter(file -> file.toString().endsWith(".cq4")).findFirst().orElseThrow();
    }
    byte[] damaged = Files.readAllBytes(segment);
    Arrays.fill(damaged, damaged.length - 20_000, damaged.length - 19_000, (byte) 0);
    Files.write(segment, damaged);

    Result jobs = daybook("replay jobs " + copy);

    assertThat(jobs.out()).contains("climate");
    assertThat(jobs.err())
        .contains("read as far as record", segment.getParent().getFileName().toString());
    assertThat(segment).hasBinaryContent(damaged);
  }
}
