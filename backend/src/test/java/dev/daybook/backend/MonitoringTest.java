package dev.daybook.backend;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.monitor.http.EventFeed;
import dev.daybook.backend.monitor.http.HttpServer;
import dev.daybook.backend.monitor.http.ListenAddress;
import dev.daybook.backend.monitor.http.MonitoringRoutes;
import dev.daybook.backend.monitor.metrics.JournalMetrics;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.replay.api.JournalConsumer;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.Json;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitoringTest {
  private static final InetSocketAddress ANY_PORT = ListenAddress.parse("0");
  private static final String ONE_CORE = "[[resource.config]]\nhosts = 'node0'\ncores = '0'\n";

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @TempDir Path scratch;
  private StateDirectory dir;
  private Daemon daemon;
  private Client client;

  @AfterEach
  void stop() {
    if (daemon != null) {
      client.close();
      daemon.close();
    }
  }

  @Test
  void aConsumerThatResumesInsideABatchGetsEveryLaterEventOnceInOrder() throws Exception {
    start("");
    submit(10_001);
    start("");
    List<String> all = cursorsAfter(null);
    String insideABatch =
        all.stream().filter(cursor -> cursor.contains(".2000-")).findFirst().orElseThrow();
    start("");
    client.call("daybook.journal-snapshot", null);
    awaitRecalculation();

    List<String> everything = cursorsAfter(null);
    List<String> rest = everything.subList(everything.indexOf(insideABatch) + 1, everything.size());
    assertThat(rest)
        .hasSizeGreaterThan(20_000)
        .doesNotHaveDuplicates()
        .isEqualTo(cursorsAfter(insideABatch));
    try (Stream<String> lines = events("Last-Event-ID", insideABatch).body()) {
      assertThat(
              lines
                  .takeWhile(line -> !line.equals("event: backlog-end"))
                  .filter(line -> line.startsWith("id: "))
                  .map(line -> line.substring(4))
                  .toList())
          .isEqualTo(rest);
    }
  }

  @Test
  void aCursorThatRetentionHasPassedIsToldHowToResynchronise() throws Exception {
    start("[journal]\nretention-size = '1'\n");
    String first = cursorsAfter(null).get(0);
    for (int i = 0; i < 4; i++) {
      submit(1);
      client.call("daybook.journal-snapshot", null);
    }

    HttpResponse<Stream<String>> gone = events("Last-Event-ID", first);

    assertThat(gone.statusCode()).isEqualTo(410);
    assertThat(gone.body().toList()).singleElement().asString().contains("resynchronise");
    assertThatThrownBy(() -> JournalConsumer.open(dir.root(), first))
        .hasMessageContaining("resynchronise");
    assertThat(events("Last-Event-ID", "nonsense").statusCode()).isEqualTo(400);
    try (Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), URI.create(url()).getPort())) {
      socket.getOutputStream().write("GET /events?after=% HTTP/1.1\r\n\r\n".getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 400");
    }
  }

  @Test
  void passesThatChangeNothingAndAConsumerThatNeverReadsCostNothing() throws Exception {
    start("");
    submit(1001);
    awaitRecalculation();
    try (Socket stuck = new Socket()) {
      stuck.setReceiveBufferSize(1024);
      stuck.connect(
          new InetSocketAddress(InetAddress.getLoopbackAddress(), URI.create(url()).getPort()));
      stuck
          .getOutputStream()
          .write(
              ("GET /events HTTP/1.1\r\nAuthorization: " + bearer() + "\r\n\r\n").getBytes(UTF_8));
      int before = cursorsAfter(null).size();
      double passes = value("daybook_pass_seconds_count");

      client.pipeline(
          "job-manager.queue-start",
          Collections.nCopies(10_000, 0),
          16,
          unused -> Json.object().put("start", true),
          (unused, answer) -> answer.result());

      assertThat(value("daybook_pass_seconds_count")).isGreaterThan(passes + 500);
      assertThat(cursorsAfter(null))
          .as("the commands' own events, and no others")
          .hasSize(before + 10_000);
    }
  }

  @Test
  void aStreamGoesOnAfterItsBacklogWithHeartbeatsAndNoEnvironment() throws Exception {
    start("");
    try (HttpServer server = new HttpServer(ANY_PORT);
        EventFeed feed = new EventFeed(dir, Duration.ofMillis(1))) {
      assertThat(get(server.url() + "/healthz").body()).contains("recovering");
      assertThat(get(server.url() + "/metrics").statusCode()).isEqualTo(503);
      server.serve(
          new MonitoringRoutes(
              CompletableFuture::new,
              () -> CompletableFuture.completedFuture(List.of("disk full")),
              feed,
              null));
      assertThat(get(server.url() + "/healthz").body()).contains("degraded", "disk full");

      HttpRequest request =
          HttpRequest.newBuilder(URI.create(server.url() + "/events"))
              .header("Authorization", bearer())
              .build();
      try (Stream<String> body = http.send(request, HttpResponse.BodyHandlers.ofLines()).body()) {
        Iterator<String> lines = body.iterator();
        skipTo(lines, "event: backlog-end");
        skipTo(lines, ": heartbeat");
        submit(1);
        assertThat(skipTo(lines, "\"name\":\"submit\""))
            .contains("\"jobspec\"")
            .doesNotContain("hunter2");
      }
    }
  }

  @Test
  void httpIsReadOnlyBoundedAndOnLoopback() throws Exception {
    start("");
    HttpRequest.Builder metrics = HttpRequest.newBuilder(URI.create(url() + "/metrics"));

    assertThat(url()).startsWith("http://127.0.0.1:");
    assertThat(get(url() + "/events").statusCode()).isEqualTo(401);
    assertThat(events("Authorization", "Bearer guess").statusCode()).isEqualTo(401);
    assertThat(get(url() + "/elsewhere").statusCode()).isEqualTo(404);
    assertThat(send(metrics.copy().DELETE()).statusCode()).isEqualTo(405);
    assertThat(send(metrics.copy().header("X-Long", "x".repeat(9000))).statusCode()).isEqualTo(400);
    assertThat(get(url() + "/healthz").body())
        .isEqualTo("{\"status\":\"ready\",\"problems\":[]}\n");
  }

  @Test
  void stuckConsumersAreLimitedAndCannotBlockAScrape() throws Exception {
    start("");
    List<HttpResponse<Stream<String>>> streams = new ArrayList<>();
    for (int i = 0; i < 33; i++) {
      streams.add(events("Accept", "text/event-stream"));
    }

    assertThat(streams.stream().map(HttpResponse::statusCode).toList())
        .containsOnlyOnce(503)
        .endsWith(200, 503);
    assertThat(get(url() + "/metrics").statusCode()).isEqualTo(200);
    streams.forEach(stream -> stream.body().close());
  }

  @Test
  void theBackendAndTheJournalAloneGiveTheSameJobMetricsAndAllAreDocumented() throws Exception {
    start("");
    submit(3);
    client.call(
        "job-manager.raiseall",
        Json.object().put("userid", -1).put("states", 8).put("severity", 0).put("type", "made-up"));
    String live = get(url() + "/metrics").body();
    stop();
    daemon = null;

    List<String> expected =
        List.of(
            "daybook_jobs{queue=\"\",state=\"run\"} 1.0",
            "daybook_jobs{queue=\"\",state=\"inactive\"} 2.0",
            "daybook_cores{state=\"allocated\"} 1.0",
            "daybook_bank_cores{bank=\"\"} 1.0",
            "daybook_utilization_ratio 1.0");
    assertThat(live.lines())
        .containsAll(expected)
        .contains(
            "daybook_job_exceptions_total{type=\"other\"} 2.0",
            "daybook_job_results_total{result=\"failed\"} 2.0",
            "daybook_job_state_seconds_count{state=\"sched\"} 3");
    try (JournalMetrics fromJournal = new JournalMetrics(dir, warning -> {})) {
      assertThat(fromJournal.scrape().lines()).containsAll(expected);
      List<String> names =
          (live + fromJournal.scrape())
              .lines()
              .filter(line -> line.startsWith("# TYPE "))
              .map(
                  line ->
                      line.split(" ", -1)[2]
                          .replaceFirst("_max$", "")
                          .replaceFirst("(_jvm_|_process_).*", "$1*"))
              .toList();
      assertThat(Files.readString(Path.of("../docs/monitoring.md")))
          .contains(names.stream().map(name -> "`" + name + "`").toList());
    }
  }

  @Test
  void everyEventIsDocumented() throws IOException {
    Stream<String> names =
        Stream.concat(
            Arrays.stream(JobEventType.values()).map(JobEventType::eventName),
            Arrays.stream(ClusterEventType.values()).map(ClusterEventType::eventName));

    assertThat(Files.readString(Path.of("../docs/monitoring.md")))
        .contains(names.filter(name -> !name.isEmpty()).map(name -> "`" + name + "`").toList());
  }

  private void start(String settings) throws IOException {
    stop();
    dir = new StateDirectory(scratch.resolve("state"));
    daemon =
        Daemon.start(
            dir,
            new Daemon.Options(
                Files.writeString(scratch.resolve("cluster.toml"), settings + ONE_CORE),
                false,
                ANY_PORT,
                null,
                null));
    client = Client.connect(dir.socket());
    awaitRecalculation();
  }

  /** Each fills the cluster for an hour. */
  private void submit(int count) {
    String jobspec =
        """
        {"version": 1,
         "resources": [{"type": "slot", "count": 1, "label": "task", "with": [{"type": "core", "count": 1}]}],
         "tasks": [{"command": ["app"], "slot": "task", "count": {"per_slot": 1}}],
         "attributes": {"system": {"duration": 3600, "environment": {"PASSWORD": "hunter2"}, "exec": {"test": {}}}}}
        """;
    JsonNode request =
        Json.object().put("J", JobspecEnvelope.wrap(jobspec.getBytes(UTF_8), ThisUser.ID));
    client.pipeline(
        "job-ingest.submit",
        Collections.nCopies(count, request),
        256,
        same -> same,
        (same, answer) -> answer.result());
    awaitRecalculation();
  }

  /** Until a request finds nothing journaled since the one before, the engine still has work. */
  private void awaitRecalculation() {
    JsonNode before = null;
    JsonNode now = client.call("daybook.status", null);
    while (before == null || !now.at("/journal/seq").equals(before.at("/journal/seq"))) {
      before = now;
      now = client.call("daybook.status", null);
    }
  }

  private List<String> cursorsAfter(String cursor) throws IOException, InterruptedException {
    List<String> cursors = new ArrayList<>();
    try (JournalConsumer consumer =
        cursor == null
            ? JournalConsumer.open(dir.root())
            : JournalConsumer.open(dir.root(), cursor)) {
      for (var event = consumer.poll(Duration.ZERO);
          event.isPresent();
          event = consumer.poll(Duration.ZERO)) {
        cursors.add(event.get().cursor());
      }
    }
    return cursors;
  }

  private static String skipTo(Iterator<String> lines, String wanted) {
    return Stream.generate(lines::next)
        .filter(line -> line.contains(wanted))
        .findFirst()
        .orElseThrow();
  }

  private double value(String series) throws IOException, InterruptedException {
    return Double.parseDouble(
        skipTo(get(url() + "/metrics").body().lines().iterator(), series + " ")
            .substring(series.length()));
  }

  private HttpResponse<Stream<String>> events(String header, String value)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url() + "/events"))
            .header("Authorization", bearer())
            .setHeader(header, value)
            .build();
    return http.send(request, HttpResponse.BodyHandlers.ofLines());
  }

  private HttpResponse<String> get(String address) throws IOException, InterruptedException {
    return send(HttpRequest.newBuilder(URI.create(address)));
  }

  private HttpResponse<String> send(HttpRequest.Builder request)
      throws IOException, InterruptedException {
    return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  private String bearer() throws IOException {
    return "Bearer " + Files.readString(dir.root().resolve("http-token")).strip();
  }

  private String url() {
    return daemon.url().orElseThrow();
  }
}
