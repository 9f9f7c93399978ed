package dev.daybook.backend.monitor;

import dev.daybook.backend.monitor.http.HttpServer;
import dev.daybook.backend.monitor.http.MonitoringRoutes;
import dev.daybook.backend.monitor.metrics.JournalMetrics;
import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** {@code tail --metrics}: a process of its own that serves metrics from a journal. */
public final class MetricsExporter {
  private MetricsExporter() {}

  /** Says where it listens once it has caught up, and runs until its thread is interrupted. */
  public static void run(
      StateDirectory dir,
      InetSocketAddress address,
      Consumer<String> warnings,
      Consumer<String> ready)
      throws IOException {
    try (HttpServer server = new HttpServer(address);
        JournalMetrics metrics = new JournalMetrics(dir, warnings)) {
      server.serve(
          new MonitoringRoutes(
              () -> CompletableFuture.supplyAsync(metrics::scrape),
              () -> CompletableFuture.completedFuture(List.of()),
              null,
              null));
      ready.accept(server.url());
      metrics.follow();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
