package dev.daybook.replay.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PageTest {
  /** As a double it would equal the next job's id. */
  private static final long SOLVER = (1L << 62) + 1;

  private static final long MARKUP = SOLVER + 1;
  private static final long PLOT = SOLVER + 2;
  private static final String SCRIPT = "</script><script>window.ran = true</script><img src=x>";

  @TempDir static Path files;
  private static @Nullable Browser started;

  @AfterAll
  static void stopBrowser() {
    if (started != null) {
      started.close();
    }
  }

  @AfterEach
  void thePageRaisedNoErrorAndAskedForNothingButItself() {
    if (started != null) {
      assertThat(started.heard("Runtime.exceptionThrown")).isEmpty();
      assertThat(started.heard("Log.entryAdded"))
          .noneMatch(log -> log.at("/params/entry/level").asText().equals("error"));
      assertThat(started.heard("Network.requestWillBeSent")).hasSize(1);
    }
  }

  @Test
  void jobsAreDrawnByResultAndAClickExplainsOneUnderItsExactId() throws IOException {
    Browser page = open(incident());
    assertThat(colourAt(page, 80, 0)).isEqualTo("86,180,233");
    assertThat(colourAt(page, 250, 1)).isEqualTo("213,94,0");

    click(page, 250, 1);
    awaitJob(page, SOLVER);
    assertThat(page.text("job"))
        .contains("Why it waited 1m30s", "resources-busy", new JobId(MARKUP).f58Plain())
        .contains("n1 went down: power", "type=\"node-failure\"");
    assertThat(page.text("failures")).contains("2 jobs · n1 went down: power");
  }

  @Test
  void zoomingAndDraggingMoveTheViewButNotPastItsEnds() throws IOException {
    Browser page = open(incident());
    String view = "[report.timeline.view.time.from, report.timeline.view.time.to].join()";
    page.evaluate("byId('zoom-in').click()");
    assertThat(page.evaluate(view).asText()).isEqualTo("150,350");

    page.mouse("mousePressed", point(page, 340, 0));
    page.mouse("mouseMoved", point(page, 160, 0));
    page.mouse("mouseReleased", point(page, 160, 0));
    assertThat(page.evaluate(view).asText()).isEqualTo("200,400");
  }

  @Test
  void theCursorCountsWhatThereWasAtItsInstant() throws IOException {
    Browser page = open(incident());
    page.mouse("mouseMoved", point(page, 50, 0));
    awaitText(page, "cursor", "1 running · 2 pending · 4 of 8 cores busy (50%) · 1 node drained");
    page.mouse("mouseMoved", point(page, 150, 0));
    awaitText(page, "cursor", "2 running · 1 pending · 8 of 8 cores busy (100%)");
    page.mouse("mouseMoved", point(page, 350, 0));
    awaitText(page, "cursor", "0 running · 0 pending · 0 of 8 cores busy (0%) · 1 node down");
  }

  @Test
  void aJobIsFoundByItsIdAndANameLikeAScriptStaysText() throws IOException {
    Browser page = open(incident());
    page.type("search", Long.toString(MARKUP));
    awaitJob(page, MARKUP);
    assertThat(page.text("matches")).contains("1 job found", SCRIPT);
    assertThat(page.text("job")).startsWith(SCRIPT);
    assertThat(page.evaluate("[window.ran, document.images.length]")).hasToString("[null,0]");
  }

  @Test
  void noEnvironmentIsInThePage() throws IOException {
    String everything =
        open(incident())
            .evaluate(
                "Promise.all([...document.querySelectorAll('script[id]')].map(data => unpack(data.id)))")
            .toString();
    assertThat(everything).contains("jobspec-update").doesNotContain("hunter2");
  }

  @Test
  void aNarrowedReportKeepsOnlyItsPeriodsJobsButTheirWholeWaits() throws IOException {
    Browser page = open(new IncidentReport(incident().history(), Story.time(210), Story.time(290)));
    assertThat(page.text("period")).contains("00:03:30", "00:04:50");
    assertThat(page.text("totals")).startsWith("Jobs2Did not complete0");
    assertThat(page.text("waits")).contains("resources-busy 1m30s", "dependency 4m30s");
  }

  @Test
  void aLongChainOfFailuresHasOneRootCause() throws IOException {
    Story story = new Story().twoNodes().submit(1, "first").start(1, 0);
    int last = 1200;
    for (int id = 2; id <= last; id++) {
      story.submitAfter(id, id - 1);
    }
    story.at(10).finish(1, 3 << 8);
    for (int id = 2; id <= last; id++) {
      story.failAfter(id, id - 1);
    }
    Browser page = open(story);
    assertThat(page.text("failures")).startsWith("1,200 jobs · exit code 3");
    page.type("search", Integer.toString(last));
    awaitJob(page, last);
    assertThat(page.text("job")).contains("The first to fail was first");
  }

  @Test
  void jobsWithNoInventoryAndNoNodesGetLanes() throws IOException {
    Story story = new Story().submit(1, "a").start(1).submit(2, "b").start(2);
    Browser page = open(story.at(100).finish(1, 0).finish(2, 0));
    assertThat(page.text("totals")).contains("Nodesunknown");
    click(page, 50, 1);
    awaitJob(page, 2);
  }

  @Test
  void anEmptyHistorySaysSo() throws IOException {
    assertThat(open(new Story()).text("period")).isEqualTo("History has nothing in this period.");
  }

  private static Story incident() {
    Story story = new Story().twoNodes().node(ClusterEventType.DRAIN, 1, "fan");
    story.submit(MARKUP, SCRIPT).start(MARKUP, 0);
    story.at(10).submit(SOLVER, "solver").updateEnvironment(SOLVER);
    story.at(20).submitAfter(PLOT, SOLVER);
    story.at(100).node(ClusterEventType.UNDRAIN, 1, "").start(SOLVER, 1);
    story.at(200).finish(MARKUP, 0);
    story.at(300).node(ClusterEventType.DOWN, 1, "power").loseNode(SOLVER).failAfter(PLOT, SOLVER);
    return story.at(400).purge(MARKUP);
  }

  private static Browser open(Story story) throws IOException {
    return open(new IncidentReport(story.history(), Timestamp.EPOCH, Timestamp.NEVER));
  }

  private static Browser open(IncidentReport report) throws IOException {
    Path file = Files.createTempFile(files, "report", ".html");
    try (Writer out = Files.newBufferedWriter(file)) {
      report.write("test", List.of(), ZoneOffset.UTC.getRules(), out);
    }
    if (started == null) {
      Optional<Path> chromium = Browser.onPath();
      assumeTrue(chromium.isPresent(), "chromium is not on PATH");
      started =
          new Browser(chromium.orElseThrow(), Files.createDirectory(files.resolve("profile")));
    }
    started.open(file);
    return started;
  }

  /** Where a second and a row are in the window. */
  private static JsonNode point(Browser page, int second, int row) {
    return page.evaluate(
        """
        (({ x, y }) => ({ x: x + report.timeline.x(%d), y: y + report.timeline.y(%d + 0.2) }))(
          byId('timeline').getBoundingClientRect())
        """
            .formatted(second, row));
  }

  private static String colourAt(Browser page, int second, int row) {
    return page.evaluate(
            """
            byId('timeline').getContext('2d')
              .getImageData(report.timeline.x(%d), report.timeline.y(%d + 0.2), 1, 1).data.slice(0, 3).join()
            """
                .formatted(second, row))
        .asText();
  }

  private static void click(Browser page, int second, int row) {
    page.mouse("mousePressed", point(page, second, row));
    page.mouse("mouseReleased", point(page, second, row));
  }

  private static void awaitJob(Browser page, long id) {
    awaitText(page, "job", new JobId(id).f58Plain() + " = " + id);
  }

  private static void awaitText(Browser page, String element, String expected) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .untilAsserted(() -> assertThat(page.text(element)).contains(expected));
  }
}
