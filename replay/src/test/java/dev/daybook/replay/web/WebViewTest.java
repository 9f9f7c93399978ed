package dev.daybook.replay.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Origin;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.ZoneOffset;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

class WebViewTest {
  @Test
  void aPageThatIsUpToDateIsSentNoJobAndAnyOtherIsSentAll() throws IOException {
    try (WebView view = view(PageFixture.incident(), 10)) {
      JsonNode first = unpack(view.history("", 0));
      long version = first.path("version").asLong();

      assertThat(first.path("jobs")).hasSize(3);
      assertThat(unpack(view.history(first.path("edition").asText(), version)).path("jobs"))
          .isEmpty();
      assertThat(unpack(view.history("of another server", version)).path("jobs")).hasSize(3);
    }
  }

  @Test
  void aJobOnAHostThatHasNoRowYetCallsForNewRows() throws IOException {
    Chronicle chronicle = new Chronicle(Timestamp.EPOCH);
    PageData data = new PageData(chronicle, Origin.JOURNAL, "test", ZoneOffset.UTC.getRules());
    assertThat(data.isCurrent()).isTrue();

    History later = new Story().submit(1, "a").start(1, 7).history();
    later.read(Until.seq(0), Until.END, chronicle.jobs);

    assertThat(data.isCurrent()).isFalse();
  }

  @Test
  void aJobsWaitIsExplainedOnRequestAndItsEnvironmentIsLeftOut() throws IOException {
    try (WebView view = view(PageFixture.incident(), 10)) {
      view.history("", 0);

      JsonNode job = unpack(view.job(new JobId(PageFixture.SOLVER)));

      assertThat(job.path("waits").toString()).startsWith("[[10.0,100.0,\"resources-busy\"");
      assertThat(job.toString()).contains("jobspec-update").doesNotContain("hunter2");
      assertThat(unpack(view.job(new JobId(5))).isNull()).isTrue();
    }
  }

  @Test
  void aHistoryThatIsTooLongIsShownFromLaterAndSaysSo() throws IOException {
    Story story = new Story().twoNodes();
    for (int id = 1; id <= 30; id++) {
      story.at(10 * id).submit(id, "job" + id).start(id, 0).at(10 * id + 5).finish(id, 0);
    }

    try (WebView view = view(story, 10)) {
      JsonNode piece = unpack(view.history("", 0));

      assertThat(piece.path("jobs")).hasSizeBetween(5, 10);
      assertThat(piece.path("jobs").toString()).contains("job30");
      assertThat(piece.at("/head/warnings/0").asText()).contains("only its latest part");
    }
  }

  private static WebView view(Story story, int maxJobs) throws IOException {
    return new WebView(
        story.history(),
        "test",
        List.of(),
        new Period(Timestamp.EPOCH, Timestamp.NEVER),
        ZoneOffset.UTC.getRules(),
        maxJobs);
  }

  private static JsonNode unpack(byte[] gzipped) throws IOException {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(gzipped))) {
      return Json.parse(new String(in.readAllBytes(), UTF_8));
    }
  }
}
