package dev.daybook.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;

/**
 * Queues 1,000,000 jobs on 11,000 nodes, and restarts under them. Then takes jobs through their
 * life.
 */
final class ScaleBench {
  private static final int PENDING = 1_000_000;
  private static final int LIVES = 200_000;
  private static final long SAMPLE_MILLIS = 20;

  private ScaleBench() {}

  static void run(Path launcher) throws IOException, InterruptedException {
    System.out.println("| Measure | Result |\n|---|---|");
    try (Backend backend = new Backend(launcher, cluster(11_000))) {
      backend.setQueueStarted(false);
      long start = System.nanoTime();
      backend.submit(PENDING, "1h");
      row("Durable submissions", "%,.0f/s", PENDING / Backend.secondsSince(start));
      row("Heap per pending job", "%,.0f bytes", heapBytes(backend) / PENDING);

      start = System.nanoTime();
      backend.killAndRestart();
      await(backend, "sched", PENDING);
      row(
          "Restart after kill -9, until every priority is recalculated",
          "%.1f s",
          Backend.secondsSince(start));
    }
    try (Backend backend =
        new Backend(launcher, cluster(1000) + "[job-manager]\ninactive-num-limit = " + LIVES)) {
      long start = System.nanoTime();
      backend.submit(LIVES, "1ms");
      await(backend, "inactive", LIVES);
      row("Whole life, on 1,000 nodes", "%,.0f/s", LIVES / Backend.secondsSince(start));
    }
  }

  private static String cluster(int nodes) {
    return "[[resource.config]]\nhosts = 'n[0-" + (nodes - 1) + "]'\ncores = '0-47'\n";
  }

  private static void await(Backend backend, String state, int count) throws InterruptedException {
    while (backend.jobsIn(state) < count) {
      Thread.sleep(SAMPLE_MILLIS);
    }
  }

  /** All that is live, the nodes included: the last line of a histogram, which collects first. */
  private static double heapBytes(Backend backend) throws IOException {
    Process jcmd =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/jcmd",
                String.valueOf(backend.pid()),
                "GC.class_histogram")
            .start();
    String total =
        jcmd.inputReader(UTF_8)
            .lines()
            .filter(line -> line.startsWith("Total"))
            .findFirst()
            .orElseThrow();
    return Double.parseDouble(total.substring(total.lastIndexOf(' ') + 1));
  }

  private static void row(String measure, String format, double value) {
    System.out.println("| " + measure + " | " + String.format(Locale.ROOT, format, value) + " |");
  }
}
