package dev.daybook.cli.launched;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.daybook.statemachine.format.Json;
import dev.daybook.testing.FreePorts;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PrometheusIT {
  private static final Path EXAMPLES = Path.of("../examples").toAbsolutePath();

  @RegisterExtension final RealBackend backend = new RealBackend();

  @Test
  void prometheusScrapesTheBackendAndEveryQueryThatWeShipReturnsData() throws Exception {
    assumeTrue(
        Stream.of(System.getenv("PATH").split(":", -1))
            .anyMatch(dir -> Files.isExecutable(Path.of(dir, "prometheus"))),
        "prometheus is not on PATH");
    backend.start("--http", "0");
    String url = urlIn(backend.daemon().out());
    Files.writeString(
        backend.file("prometheus.yml"),
        """
        global: {scrape_interval: 200ms}
        rule_files: [%s]
        scrape_configs: [{job_name: daybook, static_configs: [{targets: ['%s']}]}]
        """
            .formatted(EXAMPLES.resolve("alerts.yml"), URI.create(url).getAuthority()));
    String prometheus = "127.0.0.1:" + FreePorts.next();
    backend.launch(
        "prometheus",
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=tsdb",
        "--web.listen-address=" + prometheus);
    Launched exporter = backend.daybook("tail", "--metrics", "0");
    Launched consumer =
        backend.launch(
            System.getProperty("java.home") + "/bin/java",
            "-cp",
            Path.of("target/lib").toAbsolutePath() + "/*",
            EXAMPLES.resolve("FailedJobs.java").toString(),
            EXAMPLES.resolve("incident").toString(),
            "cursor");
    String exported = urlIn(exporter.awaitOutput("/metrics").out());
    backend.eventlogUntilInactive(backend.submit(TestJob.shell("true")));

    for (String source : List.of(url, exported)) {
      Files.writeString(backend.file("scraped"), fetch(source + "/metrics"));
      assertThat(backend.launch("sh", "-c", "promtool check metrics <scraped 2>&1").result())
          .isEmpty();
    }
    assertThat(
            backend
                .launch("promtool", "check", "rules", EXAMPLES.resolve("alerts.yml").toString())
                .result())
        .contains("SUCCESS");
    for (String query : queries()) {
      String request =
          "http://" + prometheus + "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8);
      RealBackend.eventually()
          .alias(query)
          .ignoreExceptionsInstanceOf(IOException.class)
          .until(() -> !Json.parse(fetch(request)).at("/data/result").isEmpty());
    }
    assertThat(consumer.result()).contains("2026-11-18T03:12:00Z job ");

    backend.kill();
    RealBackend.eventually()
        .until(
            () ->
                fetch(exported + "/metrics")
                    .contains("daybook_job_results_total{result=\"completed\"} 1.0"));
  }

  /** Every panel's, and every alert's without its threshold. */
  private static List<String> queries() throws IOException {
    Stream<String> panels =
        Json.parse(Files.readAllBytes(EXAMPLES.resolve("dashboard.json")))
            .findValuesAsText("expr")
            .stream()
            .map(query -> query.replace("$__rate_interval", "1m"));
    Stream<String> alerts =
        Json.parseYaml(Files.readAllBytes(EXAMPLES.resolve("alerts.yml")))
            .findValuesAsText("expr")
            .stream()
            // Only a group has replicas, so ReplicationIT looks at those metrics.
            .filter(rule -> !rule.contains("daybook_replica_"))
            .map(rule -> rule.replaceFirst(" (==|<|>) \\S+$", ""));
    List<String> queries = Stream.concat(panels, alerts).toList();
    assertThat(queries).hasSizeGreaterThan(20);
    return queries;
  }

  static String urlIn(String readyLine) {
    return readyLine.strip().replaceFirst(".* (http://[\\d.:]+).*", "$1");
  }

  static String fetch(String url) throws IOException {
    try (InputStream body = URI.create(url).toURL().openStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }
}
