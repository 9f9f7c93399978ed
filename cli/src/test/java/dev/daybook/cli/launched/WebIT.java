package dev.daybook.cli.launched;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.daybook.replay.web.Browser;
import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The served web view, with a real backend that is killed under the page. */
class WebIT {
  @RegisterExtension final RealBackend backend = new RealBackend();

  @Test
  void thePageFollowsAJournalThroughAnOutageOfItsBackend(@TempDir Path profile) throws Exception {
    Optional<Path> chromium = Browser.onPath();
    assumeTrue(chromium.isPresent(), "chromium is not on PATH");
    backend.start();
    String url = serveWeb();

    try (Browser page = new Browser(chromium.orElseThrow(), profile)) {
      page.open(url);
      assertThat(page.evaluate("location.href").asText()).doesNotContain("token");
      JobId job = backend.submit(TestJob.gated("gate", 3));
      page.awaitText("summary", "Now: 1 running");

      backend.kill();
      page.awaitText("notices", "The backend is not running");
      page.click("tabs", "Jobs");
      page.awaitText("matches", "running");

      backend.start();
      Files.createFile(backend.file("gate.go"));
      page.awaitText("matches", "failed");
      page.evaluate("app.go({ view: 'overview', job: '%s' })".formatted(job.f58Plain()));
      page.awaitText("summary", "backend not running from", "exit code 3");
      page.awaitText("details", "Root cause", "CPU time");
      assertThat(page.text("notices")).isEmpty();
    }
  }

  @Test
  void aBackendServesThePageWhichOutlivesItsRestart(@TempDir Path profile) throws Exception {
    Optional<Path> chromium = Browser.onPath();
    assumeTrue(chromium.isPresent(), "chromium is not on PATH");
    String port;
    try (ServerSocket free = new ServerSocket(0)) {
      port = Integer.toString(free.getLocalPort());
    }
    backend.start("--http", port);
    String token = Files.readString(backend.state().resolve("http-token")).strip();

    try (Browser page = new Browser(chromium.orElseThrow(), profile)) {
      page.imitate(true, "screen", "dark");
      page.open("http://localhost:" + port + "/?token=" + token);
      page.touch("touchStart", page.middleOf("tabs", "Jobs"));
      page.touch("touchEnd");
      page.awaitText("matches", "0 jobs found");
      List<ProcessHandle> helpers =
          backend
              .process()
              .children()
              .filter(child -> child.info().command().orElse("").endsWith("/java"))
              .toList();

      backend.kill();
      page.awaitText("notices", "the server does not answer");
      assertThat(helpers).hasSize(1);
      RealBackend.eventually().until(() -> helpers.get(0).info().command().isEmpty());
      backend.start("--http", port);
      backend.submit(TestJob.shell("true"));

      page.awaitText("matches", "1 job found", "completed");
    }
  }

  @Test
  void dataNeedsTheTokenAndAHostOfOurs() throws Exception {
    URI url = URI.create(serveWeb(RealBackend.CHECKOUT.resolve("examples/incident").toString()));
    String host = "Host: localhost:" + url.getPort();
    String welcome = ask(url, "GET /?" + url.getQuery(), host);
    String cookie = welcome.replaceFirst("(?si).*set-(cookie: [^;]*).*", "$1");

    assertThat(url.getHost()).isEqualTo("127.0.0.1");
    assertThat(welcome)
        .startsWith("HTTP/1.1 303")
        .containsIgnoringCase("HttpOnly")
        .contains("SameSite=Strict");
    assertThat(ask(url, "GET /api/history", host, cookie)).startsWith("HTTP/1.1 200");
    assertThat(ask(url, "GET /", host))
        .contains("default-src 'none'", "frame-ancestors 'none'")
        .doesNotContain("climate");
    for (String route : List.of("/api/history", "/api/job?id=1", "/?token=wrong")) {
      assertThat(ask(url, "GET " + route, host)).as(route).startsWith("HTTP/1.1 401");
      assertThat(ask(url, "GET " + route, "Host: elsewhere.example", cookie))
          .as(route)
          .startsWith("HTTP/1.1 403");
    }
    assertThat(ask(url, "GET /api/history", host, cookie + "0")).startsWith("HTTP/1.1 401");
    assertThat(ask(url, "GET /api/job?id=%3Cb%3E", host, cookie)).startsWith("HTTP/1.1 400");
    assertThat(ask(url, "POST /api/history", host, cookie)).startsWith("HTTP/1.1 405");
  }

  private String serveWeb(String... source) throws IOException {
    String[] words = Stream.concat(Stream.of("web"), Stream.of(source)).toArray(String[]::new);
    return backend.daybook(words).awaitOutput("\n").out().replace("ready: ", "").strip();
  }

  /** Java's own client will not send another Host. */
  private static String ask(URI server, String request, String... headers) throws IOException {
    try (Socket socket = new Socket(server.getHost(), server.getPort())) {
      socket
          .getOutputStream()
          .write(
              (request + " HTTP/1.1\r\n" + String.join("\r\n", headers) + "\r\n\r\n")
                  .getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
