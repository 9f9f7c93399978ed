package dev.daybook.bench.table;

import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import dev.daybook.bench.load.Work;
import java.io.IOException;
import java.util.Locale;

/** Jobs from their submission to INACTIVE. */
final class Lives {
  private static final int INSTANTS = 5;

  private Lives() {}

  /** A job has 11 events with its purge, so this leaves a journal of over 10,000,000. */
  static void simulated(Trial trial) throws IOException {
    try (Server server = trial.start(new InventedNodes(1000));
        Load load = new Load(server)) {
      int count = trial.size(1_000_000, 2000);
      double began = System.currentTimeMillis() / 1e3;
      double seconds = live(server, load, count, "1ms");
      trial.record(Measure.LIVES, count / seconds);
      if (trial.isStandalone()) {
        server.kill();
        Readings looks = new Readings();
        for (int instant = 1; instant <= INSTANTS; instant++) {
          String at = String.format(Locale.ROOT, "--at=%.3f", began + seconds * instant / INSTANTS);
          looks.add(
              Trial.time(
                  server.command(
                      "replay", "jobs", server.state().toString(), at, "--filter=active")));
        }
        trial.record(Measure.PAST_INSTANT, looks.percentile(100));
      }
    }
  }

  static void real(Trial trial) throws IOException {
    try (Server server = trial.start(InventedNodes.THIS_HOST);
        Load load = new Load(server)) {
      int count = trial.size(10_000, 100);
      trial.record(Measure.REAL_JOBS, count / live(server, load, count, ""));
    }
  }

  private static double live(Server server, Load load, int count, String runTime)
      throws IOException {
    TimeSpent spent = new TimeSpent(server);
    Stopwatch watch = new Stopwatch();
    load.submit(count, number -> Work.oneCore(runTime));
    load.awaitEnded(count);
    double seconds = watch.seconds();
    System.err.println("  µs of CPU for each job: " + spent.since(count));
    return seconds;
  }
}
