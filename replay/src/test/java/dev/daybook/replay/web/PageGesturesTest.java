package dev.daybook.replay.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The page under a mouse, a keyboard and fingers. */
class PageGesturesTest extends PageFixture {
  private static final String SPAN = "app.charts.timeline.x.domain().map(Math.round).join()";

  @Test
  void zoomingAndDraggingMoveTheViewButNotPastItsEnds() throws IOException {
    Browser page = open(incident(), "timeline");
    goTo(page, "00:03:20");

    page.click("zoom-in", "+");
    page.awaitTrue(SPAN + " === '100,300'");
    page.mouse("mousePressed", point(page, 290, 0));
    page.mouse("mouseMoved", point(page, 110, 0));
    page.mouse("mouseReleased", point(page, 210, 0));

    page.awaitTrue(SPAN + " === '200,400'");
  }

  @Test
  void theAddressHoldsTheViewAndBackGivesTheOneBefore() throws IOException {
    Browser page = open(incident(), "timeline");
    page.click("zoom-in", "+");
    click(page, 250, 1);
    awaitJob(page, SOLVER);
    String address = page.evaluate("location.href").asText();

    page.evaluate("history.back()");
    page.awaitTrue("byId('details').hidden && " + SPAN + " === '200,400'");
    page.evaluate("history.back()");
    page.awaitTrue(SPAN + " === '0,400'");

    page.open(address);
    awaitJob(page, SOLVER);
    assertThat(page.evaluate(SPAN).asText()).isEqualTo("200,400");
  }

  @Test
  void pointingShowsAnInstantAndAClickPinsIt() throws IOException {
    Browser page = open(incident(), "timeline");

    page.mouse("mouseMoved", point(page, 150, 0));
    page.awaitText("then", "Running (2)", "Waiting (1)step", "Out of service (0)");
    click(page, 50, 1);
    page.mouse("mouseMoved", point(page, 350, 0));

    page.awaitText("tip", "0 running, 0 pending");
    page.awaitText("then", "Running (1)", "Waiting (2)", "n1 drained (fan)");
    assertThat(page.text("then-title")).endsWith("pinned");
  }

  @Test
  void theWheelScrollsThePageUnlessControlIsHeld() throws IOException {
    Browser page = open(incident(), "timeline");
    page.evaluate("document.body.style.minHeight = '3000px'");

    page.wheel(point(page, 200, 0), 40, false);
    page.awaitTrue("scrollY === 40");
    assertThat(page.evaluate(SPAN).asText()).isEqualTo("0,400");

    page.wheel(point(page, 200, 0), -100, true);
    page.awaitTrue("app.shown.from > 0 && app.shown.to < 400 && scrollY === 40");
  }

  @Test
  void theKeyboardReachesAJobAndMovesTime() throws IOException {
    Browser page = open(incident(), "");

    page.press("Tab");
    page.press("Tab");
    page.press("Enter");
    page.awaitTrue("app.shown.view === 'timeline'");
    page.evaluate("app.charts.timeline.svg.node().focus()");
    page.press("ArrowLeft");
    assertThat(page.text("then-title")).contains("00:06:36");
    page.press("+");
    assertThat(page.evaluate(SPAN).asText()).isEqualTo("198,398");
    page.evaluate("byId('waits').querySelector('a').focus()");
    page.press("Enter");
    awaitJob(page, PLOT);
    page.press("Escape");
    assertThat(page.evaluate("byId('details').hidden").asBoolean()).isTrue();
  }

  @Test
  void onAPhoneAPinchZoomsAndATappedJobOpensInSight() throws IOException {
    Browser page = open(incident(), "timeline");
    page.imitate(true, "screen", "light");
    page.awaitTrue("app.charts.timeline.x.range()[1] < 390");

    page.touch("touchStart", point(page, 150, 0), point(page, 250, 0));
    page.touch("touchMove", point(page, 100, 0), point(page, 300, 0));
    page.touch("touchEnd");
    page.awaitTrue("Math.abs(app.shown.to - app.shown.from - 200) < 5");
    page.touch("touchStart", point(page, 250, 1));
    page.touch("touchEnd");

    awaitJob(page, SOLVER);
    assertThat(page.evaluate("byId('details').getBoundingClientRect().bottom").asInt())
        .isEqualTo(844);
  }

  @ParameterizedTest
  @CsvSource({"false, light", "true, dark"})
  void everyViewIsAccessibleAndFitsTheScreen(boolean isPhone, String colours) throws IOException {
    Browser page = open(incident(), "&job=" + new JobId(SOLVER).f58Plain());
    page.imitate(isPhone, "screen", colours);
    awaitJob(page, SOLVER);

    for (String view : List.of("Overview", "Timeline", "Jobs", "Usage")) {
      page.evaluate("app.go({ view: '%s' })".formatted(view.toLowerCase(Locale.ROOT)));
      page.settle();
      assertThat(page.accessibilityViolations()).as(view).isEmpty();
      assertThat(page.evaluate("document.documentElement.scrollWidth").asInt())
          .as(view)
          .isLessThanOrEqualTo(isPhone ? 390 : 1400);
    }
  }
}
