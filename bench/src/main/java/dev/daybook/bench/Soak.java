package dev.daybook.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.bench.load.Footprint;
import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import dev.daybook.bench.load.Work;
import dev.daybook.protocol.Client;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Twenty minutes of mixed jobs, node failures, consumers and kills. There is no kill in the middle
 * eight, so that a restart cannot hide a leak.
 */
final class Soak {
  private static final int MINUTES = 20;
  private static final Set<Integer> KILLS = Set.of(2, 4, 6, 8, 16, 18, 20);
  private static final int NODES = 500;
  private static final int JOBS_PER_SECOND = 1000;

  private final Random random = new Random(1);
  private final AtomicLong consumed = new AtomicLong();
  private final Server server;
  private long submitted;

  private Soak(Server server) {
    this.server = server;
  }

  static void run(Path checkout) throws IOException, InterruptedException {
    try (Server server =
        new Server(checkout, Server.Kind.STANDALONE, new InventedNodes(NODES), "")) {
      Process tail =
          server
              .command("tail", "--follow")
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start();
      try {
        new Soak(server).run();
        if (!tail.isAlive()) {
          throw new IOException("daybook tail ended: " + tail.errorReader().readLine());
        }
      } finally {
        tail.destroy();
      }
    }
  }

  private void run() throws IOException, InterruptedException {
    System.out.println(
        "| Minute | Jobs so far | Active | Responses consumed | Heap, MB | Resident, MB | Threads | Descriptors | Restart, s | Its CPU, s |\n|---|---|---|---|---|---|---|---|---|---|");
    for (int minute = 1; minute <= MINUTES; minute++) {
      long active = minute();
      Footprint footprint = new Footprint(server.process());
      System.out.printf(
          Locale.US,
          "| %d | %,d | %,d | %,d | %.0f | %.0f | %d | %d | %s |%n",
          minute,
          submitted,
          active,
          consumed.get(),
          footprint.liveHeapBytes() / 1e6,
          footprint.residentBytes() / 1e6,
          footprint.threads(),
          footprint.descriptors(),
          KILLS.contains(minute) ? restart() : " | ");
    }
  }

  /** Returns how many jobs are active at its end. Every job that was acknowledged must be known. */
  private long minute() throws IOException, InterruptedException {
    try (Load load = new Load(server);
        Client neverReads = Client.connect(server.socket())) {
      neverReads.subscribe("job-manager.events-journal", Json.object(), response -> {});
      Stopwatch watch = new Stopwatch();
      Thread consumer = new Thread(() -> consume(watch));
      consumer.start();
      for (int second = 1; second <= 60; second++) {
        second(load);
        Thread.sleep(Math.max(0, (long) (1000 * second - watch.millis())));
      }
      consumer.join();
      JsonNode stats = load.stats();
      long known = stats.at("/job_states/total").asLong();
      if (known + stats.path("inactive_purged").asLong() != submitted) {
        throw new IllegalStateException(
            submitted + " jobs were acknowledged, but the counts are " + stats);
      }
      return known - stats.at("/job_states/inactive").asLong();
    }
  }

  private void second(Load load) throws IOException {
    JsonNode node = Json.object().put("targets", "" + random.nextInt(NODES));
    load.call("daybook.resource-down", node);
    load.submit(JOBS_PER_SECOND - 1, this::job);
    JobId doomed = load.submit(Work.nodes(NODES, 60, "1m"));
    load.call(
        "job-manager.raise",
        Json.object().put("type", "cancel").put("severity", 0).set("id", doomed.toJson()));
    load.call("daybook.resource-up", node);
    submitted += JOBS_PER_SECOND;
  }

  /** Mostly small jobs; some that are wide, run out of time, have an environment, or are real. */
  private Work job(int number) {
    String runTime = 1 + random.nextInt(5000) + "ms";
    return switch (number % 500) {
      case 0 -> Work.oneCore("");
      case 1, 2, 3 -> Work.nodes(1 + random.nextInt(16), 1 + random.nextInt(10), runTime);
      case 4, 5, 6, 7, 8 ->
          Work.oneCore(runTime).withEnvironment("\"SEED\":\"" + random.nextLong() + "\"");
      default -> Work.oneCore(runTime);
    };
  }

  /** Takes the whole backlog, follows, and then goes away without a word. */
  private void consume(Stopwatch watch) {
    try (Client client = Client.connect(server.socket())) {
      client.stream(
          "job-manager.events-journal",
          Json.object().put("full", true),
          response -> {
            consumed.incrementAndGet();
            if (watch.seconds() > 30) {
              throw new CancellationException();
            }
          });
    } catch (CancellationException expected) {
      // The only way out of a stream that has no end.
    }
  }

  private String restart() throws IOException {
    server.kill();
    Stopwatch watch = new Stopwatch();
    server.restart();
    double cpuSeconds = server.process().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
    return String.format(Locale.US, "%.1f | %.1f", watch.seconds(), cpuSeconds);
  }
}
