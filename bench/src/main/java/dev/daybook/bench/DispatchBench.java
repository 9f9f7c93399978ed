package dev.daybook.bench;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import dev.daybook.bench.load.Work;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Fills 50,000 cores with one-core jobs through a run hook, in lock-step and with the default
 * window.
 */
final class DispatchBench {
  private static final int CORES = 50_000;

  /** Enough that the machine fills without waiting for refused jobs to come back. */
  private static final int QUEUED = 110_000;

  private static final double HORIZON_SECONDS = 30;
  private static final long SAMPLE_MILLIS = 20;

  private DispatchBench() {}

  static void run(Path checkout) throws IOException, InterruptedException {
    System.out.println(
        "| Window | Refusals | Time to start 50,000 | Utilization in the first 30 s |\n|---|---|---|---|");
    for (int window : List.of(1, 4096)) {
      for (int percent : List.of(0, 10, 50)) {
        try (Server server =
                new Server(
                    checkout,
                    Server.Kind.STANDALONE,
                    InventedNodes.THIS_HOST,
                    config(window, percent));
            Load load = new Load(server)) {
          System.out.printf(Locale.ROOT, "| %,d | %d%% | %s |%n", window, percent, fill(load));
        }
      }
    }
  }

  private static String config(int window, int percent) {
    ArrayNode hook = Json.array();
    Stream.of(
            System.getProperty("java.home") + "/bin/java",
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            RefusingHook.class.getName(),
            String.valueOf(percent))
        .forEach(hook::add);
    return "[[resource.config]]\nhosts = 'n[0-999]'\ncores = '0-49'\n[dispatch]\nwindow = "
        + window
        + "\nhook = "
        + Json.text(hook)
        + "\n";
  }

  private static String fill(Load load) throws IOException, InterruptedException {
    load.setQueueStarted(false);
    load.submit(QUEUED, number -> Work.oneCore("1h"));
    Stopwatch watch = new Stopwatch();
    load.setQueueStarted(true);
    double idleCoreSeconds = 0;
    double elapsed = 0;
    for (long running = 0; running < CORES; ) {
      Thread.sleep(SAMPLE_MILLIS);
      running = load.jobsIn("run");
      double now = watch.seconds();
      idleCoreSeconds +=
          (CORES - running) * (Math.min(now, HORIZON_SECONDS) - Math.min(elapsed, HORIZON_SECONDS));
      elapsed = now;
    }
    return String.format(
        Locale.ROOT,
        "%.1f s | %.0f%%",
        elapsed,
        100 * (1 - idleCoreSeconds / (CORES * HORIZON_SECONDS)));
  }
}
