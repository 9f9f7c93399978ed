package dev.daybook.replay.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.source.Sources;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the page says. */
class PageTest extends PageFixture {
  @Test
  void itOpensOnWhatWentWrongWhenAndWhomItHit() throws IOException {
    Browser page = open(incident(), "");

    assertThat(page.text("title")).isEqualTo("n[0-1]");
    assertThat(page.text("summary"))
        .contains("n1 down (power) since 00:05:00, for 1m40s. It failed 2 jobs of root.")
        .contains("n1 drained (fan) from 00:00:00, for 1m40s.")
        .contains("2 jobs of root: n1 went down: power");
    assertThat(page.text("racks")).contains("1 idle, 1 down");
  }

  @Test
  void aTypedInstantAppliesToEveryView() throws IOException {
    Browser page = open(incident(), "");

    goTo(page, "0:00:50");

    assertThat(page.text("summary"))
        .contains("1 running, 2 pending, 4 of 8 cores busy (50%), 1 node drained", "No job failed.")
        .doesNotContain("power");
    page.click("tabs", "Jobs");
    page.awaitText("matches", "pending", "running");
    page.click("tabs", "Usage");
    page.awaitText("by-user", "root10.06");
    goTo(page, "teatime");
    assertThat(page.text("time-error")).startsWith("Type a time such as");
    goTo(page, "2031-01-01");
    assertThat(page.text("time-error")).startsWith("History goes from");
  }

  @Test
  void aJobIsExplainedUnderItsExactId() throws IOException {
    Browser page = open(incident(), "timeline");

    click(page, 250, 1);

    awaitJob(page, SOLVER);
    assertThat(page.text("details"))
        .contains("Why it waited 1m30s", "resources-busy", new JobId(MARKUP).f58Plain())
        .contains("n1 went down: power", "type=\"node-failure\"");
  }

  @Test
  void aNodeShowsItsOutagesAndWhatRanOnIt() throws IOException {
    Browser page = open(incident(), "");

    page.click("racks", "n1");

    page.awaitText("details", "down power", "drained fan", "solver root, failed");
    assertThat(page.text("details")).doesNotContain(SCRIPT);
  }

  @Test
  void searchKnowsUsersHostlistsExceptionsAndStates() throws IOException {
    Browser page = open(incident(), "jobs");

    Map.of(
            "ROOT",
            3,
            "n[0-1]",
            2,
            "n0,n7",
            1,
            "n[00-01]",
            0,
            "node-failure",
            1,
            "failed root",
            2,
            "running",
            0)
        .forEach(
            (query, count) -> {
              page.type("search", query);
              page.settle();
              assertThat(page.text("matches")).as(query).startsWith(count + " job");
            });
  }

  @Test
  void jobsAreSortedByAnyColumn() throws IOException {
    Browser page = open(incident(), "jobs");

    page.click("matches", "Waited");

    page.awaitText("matches", "Waited ▼");
    assertThat(page.text("matches")).containsSubsequence("step", "solver", SCRIPT);
  }

  @Test
  void aNameLikeAScriptStaysText() throws IOException {
    Browser page = open(incident(), "jobs");

    page.type("search", Long.toString(MARKUP));
    page.click("matches", "</script>");

    awaitJob(page, MARKUP);
    assertThat(page.text("matches")).contains("1 job found", SCRIPT);
    assertThat(page.text("details")).startsWith(SCRIPT);
    assertThat(page.evaluate("[window.ran, document.images.length]")).hasToString("[null,0]");
  }

  @Test
  void noEnvironmentIsInThePage() throws IOException {
    String everything =
        open(incident(), "")
            .evaluate(
                "Promise.all([...document.querySelectorAll('script[id]')].map(data => unpack(data.id)))")
            .toString();

    assertThat(everything).contains("jobspec-update").doesNotContain("hunter2");
  }

  @Test
  void aNarrowedReportKeepsOnlyItsPeriodsJobsButTheirWholeWaits() throws IOException {
    Browser page =
        open(
            new IncidentReport(incident().history(), Story.time(210), Story.time(290)), "timeline");

    assertThat(page.text("period")).contains("00:03:30", "00:04:50");
    assertThat(page.text("totals")).startsWith("Jobs2Did not complete0");
    assertThat(page.text("waits")).contains("resources-busy 1m30s", "dependency 4m30s");
  }

  @Test
  void outagesThatAreUnderWayAsThePeriodBeginsAreShown() throws IOException {
    History history = incident().at(500).restart(420).history();

    Browser page = open(new IncidentReport(history, Story.time(450), Timestamp.NEVER), "timeline");

    assertThat(page.text("marks"))
        .contains("under way n1 down (power)", "under way backend not running");
  }

  @Test
  void aDamagedSourceIsNotSaidToHaveNoFailure() throws IOException {
    Browser page =
        open(
            whole(new Story().twoNodes().history()),
            List.of("it is cut short"),
            ZoneOffset.UTC,
            "");

    assertThat(page.text("notices")).contains("This may be incomplete: it is cut short.");
    assertThat(page.text("summary")).contains("No job failed in the part that could be read.");
  }

  @Test
  void aSourceThatLacksOutagesCallsNoNodeHealthy() throws IOException {
    History log =
        Sources.open(Path.of("../examples/slurm.sacct"), warning -> {}, (seq, total) -> {});

    Browser page = open(whole(log), "");

    assertThat(page.text("notices")).contains("does not record lost nodes");
    assertThat(page.text("racks")).contains("idle or down");
    assertThat(page.text("summary")).doesNotContain("Nothing is out of service");
    page.click("tabs", "Usage");
    page.awaitText("by-bank", "physics2528.00", "vision148.00", "genomes25.00");
  }

  @Test
  void timesFollowTheZoneAcrossAChangeOfDaylightSaving() throws IOException {
    int summerEnds =
        (int)
            Duration.between(Story.time(0).toInstant(), Instant.parse("2027-10-31T01:00:00Z"))
                .toSeconds();
    Story story = new Story().at(summerEnds - 7200).twoNodes();
    story.at(summerEnds - 1800).node(ClusterEventType.DRAIN, 1, "fan");
    story.at(summerEnds + 1800).node(ClusterEventType.UNDRAIN, 1, "");

    Browser page = open(whole(story.history()), List.of(), ZoneId.of("Europe/Paris"), "timeline");

    assertThat(page.text("marks")).contains("fan02:30:00 UTC+02:00", "n102:30:00 UTC+01:00");
    goTo(page, "2027-10-31 02:15");
    assertThat(page.text("time-error"))
        .isEqualTo("That time came twice. Add UTC+02:00 or UTC+01:00.");
    goTo(page, "2027-10-31 02:15 UTC+01:00");
    assertThat(page.text("then")).contains("n1 drained (fan)45m00s");
  }

  @Test
  void aLongChainOfFailuresHasOneRootCauseAndIsPrintedWhole() throws IOException {
    Story story = new Story().twoNodes().submit(1, "first").start(1, 0);
    int last = 1200;
    for (int id = 2; id <= last; id++) {
      story.submitAfter(id, id - 1);
    }
    story.at(10).finish(1, 3 << 8);
    for (int id = 2; id <= last; id++) {
      story.failAfter(id, id - 1);
    }

    Browser page = open(story, "timeline&job=" + new JobId(last).f58Plain());

    assertThat(page.text("failures")).isEqualTo("exit code 31,200 jobs");
    page.awaitText("details", "The first to fail was first");
    page.imitate(false, "print", "dark");
    page.awaitTrue("byId('matches').querySelectorAll('tbody tr').length === 1200");
    assertThat(
            page.evaluate(
                    "['summary', 'legend', 'matches', 'by-user'].every(id => byId(id).offsetHeight > 0)")
                .asBoolean())
        .isTrue();
  }

  @Test
  void jobsWithNoInventoryAndNoNodesGetLanes() throws IOException {
    Story story = new Story().submit(1, "a").start(1).submit(2, "b").start(2);
    Browser page = open(story.at(100).finish(1, 0).finish(2, 0), "timeline");

    assertThat(page.text("totals")).contains("Nodesunknown");
    click(page, 50, 1);
    awaitJob(page, 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"overview", "timeline", "jobs", "usage"})
  void anEmptyHistorySaysSo(String view) throws IOException {
    assertThat(open(new Story(), view).text("period"))
        .isEqualTo("History has nothing in this period.");
  }
}
