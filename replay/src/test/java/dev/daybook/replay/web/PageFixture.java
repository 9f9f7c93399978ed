package dev.daybook.replay.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.replay.rebuild.History;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Opens reports in one browser, and checks after each test that the page behaved. */
abstract class PageFixture {
  /** As a double it would equal the next job's id. */
  static final long SOLVER = (1L << 62) + 1;

  static final long MARKUP = SOLVER + 1;
  static final long PLOT = SOLVER + 2;
  static final String SCRIPT = "</script><script>window.ran = true</script><img src=x>";

  @TempDir static Path files;
  private static @Nullable Browser started;

  @AfterAll
  static void stopBrowser() {
    if (started != null) {
      started.close();
      started = null;
    }
  }

  @AfterEach
  void thePageRaisedNoErrorAndAskedForNothingButItself() {
    if (started != null) {
      assertThat(started.heard("Runtime.exceptionThrown")).isEmpty();
      assertThat(started.heard("Log.entryAdded"))
          .noneMatch(log -> log.at("/params/entry/level").asText().equals("error"));
      assertThat(started.heard("Network.requestWillBeSent"))
          .filteredOn(sent -> !sent.at("/params/request/url").asText().startsWith("data:"))
          .hasSize(1);
    }
  }

  static Story incident() {
    Story story = new Story().twoNodes().node(ClusterEventType.DRAIN, 1, "fan");
    story.submit(MARKUP, SCRIPT).start(MARKUP, 0);
    story.at(10).submit(SOLVER, "solver").updateEnvironment(SOLVER);
    story.at(20).submitAfter(PLOT, SOLVER);
    story.at(100).node(ClusterEventType.UNDRAIN, 1, "").start(SOLVER, 1);
    story.at(200).finish(MARKUP, 0);
    story.at(300).node(ClusterEventType.DOWN, 1, "power").loseNode(SOLVER).failAfter(PLOT, SOLVER);
    return story.at(400).purge(MARKUP);
  }

  static IncidentReport whole(History history) throws IOException {
    return new IncidentReport(history, Timestamp.EPOCH, Timestamp.NEVER);
  }

  static Browser open(Story story, String view) throws IOException {
    return open(whole(story.history()), view);
  }

  static Browser open(IncidentReport report, String view) throws IOException {
    return open(report, List.of(), ZoneOffset.UTC, view);
  }

  static Browser open(IncidentReport report, List<String> warnings, ZoneId zone, String view)
      throws IOException {
    Path file = Files.createTempFile(files, "report", ".html");
    try (Writer out = Files.newBufferedWriter(file)) {
      report.write("test", warnings, zone.getRules(), out);
    }
    if (started == null) {
      Optional<Path> chromium = Browser.onPath();
      assumeTrue(chromium.isPresent(), "chromium is not on PATH");
      started =
          new Browser(chromium.orElseThrow(), Files.createDirectory(files.resolve("profile")));
    }
    started.imitate(false, "screen", "light");
    started.open(file.toUri() + "#view=" + view);
    return started;
  }

  /** Where a second and a row of the timeline are in the window. */
  static JsonNode point(Browser page, int second, int row) {
    page.settle();
    return page.evaluate(
        """
        (({ x, y }) => ({ x: x + app.charts.timeline.x(%d), y: y + app.charts.timeline.y(%d + 0.2) }))(
          byId('timeline').getBoundingClientRect())
        """
            .formatted(second, row));
  }

  static void click(Browser page, int second, int row) {
    page.mouse("mousePressed", point(page, second, row));
    page.mouse("mouseReleased", point(page, second, row));
  }

  static void awaitJob(Browser page, long id) {
    page.awaitText("details", new JobId(id).f58Plain() + " = " + id, "Eventlog");
  }

  static void goTo(Browser page, String typed) {
    page.type("instant", typed);
    page.press("Enter");
  }
}
