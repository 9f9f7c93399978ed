package dev.daybook.backend;

import dev.daybook.backend.http.HttpServer;
import dev.daybook.backend.http.Monitored;
import dev.daybook.backend.metrics.JournalMetrics;
import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** {@code tail --metrics}: a process of its own that serves metrics from a journal. */
public final class Exporter {
  private Exporter() {}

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
          new Monitored(
              () -> CompletableFuture.supplyAsync(metrics::scrape),
              () -> CompletableFuture.completedFuture(List.of()),
              null));
      ready.accept(server.url());
      metrics.follow();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
