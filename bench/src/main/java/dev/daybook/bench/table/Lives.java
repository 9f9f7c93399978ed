package dev.daybook.bench.table;

import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import dev.daybook.bench.load.Work;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;

/** Jobs from their submission to INACTIVE. */
final class Lives {
  private static final int INSTANTS = 5;
  private static final int REAL_JOBS = 500;

  /** A site's servers are not new, so each is first given so many simulated jobs. */
  private static final int WARM_UP_JOBS = 500;

  private static final String SCRIPTS =
      """
      [job-manager]
      plugins = [{ load = "perilog.so" }]
      prolog = { command = ["true"], per-rank = true }
      epilog = { command = ["true"], per-rank = true }
      """;

  private Lives() {}

  static void onBrokers(Trial trial) throws IOException {
    for (String scripts : List.of("", SCRIPTS)) {
      try (Server server =
          new Server(
              trial.checkout(), trial.column().kind(), InventedNodes.THREE_BROKERS, scripts)) {
        trial.record(
            scripts.isEmpty() ? Measure.REAL_ON_BROKERS : Measure.REAL_WITH_SCRIPTS,
            rate(server, REAL_JOBS, Lives::real));
      }
    }
  }

  static void onOneHost(Trial trial) throws IOException {
    try (Server server = trial.start(InventedNodes.THIS_HOST)) {
      trial.record(Measure.REAL_JOBS, rate(server, REAL_JOBS, Lives::real));
    }
  }

  static Work real(int number) {
    return Work.unique(number, 0, 1, "");
  }

  static void simulated(Trial trial) throws IOException {
    try (Server server = trial.start(new InventedNodes(1000))) {
      trial.record(Measure.LIVES, rate(server, 3000, number -> Work.mixed(number, "1ms")));
    }
  }

  /** A job has 11 events with its purge, so this leaves a journal of over 10,000,000. */
  static void ofAnArray(Trial trial) throws IOException {
    int count = 1_000_000;
    try (Server server = trial.start(new InventedNodes(1000))) {
      double began = System.currentTimeMillis() / 1e3;
      double rate = rate(server, count, number -> Work.oneCore("1ms"));
      trial.record(Measure.ARRAY_LIVES, rate);
      server.kill();
      Readings looks = new Readings();
      for (int instant = 1; instant <= INSTANTS; instant++) {
        String at =
            String.format(Locale.ROOT, "--at=%.3f", began + count / rate * instant / INSTANTS);
        looks.add(
            Trial.time(
                server.command(
                    "replay", "jobs", server.state().toString(), at, "--filter=active")));
      }
      trial.record(Measure.PAST_INSTANT, looks.percentile(100));
    }
  }

  private static double rate(Server server, int count, IntFunction<Work> jobs) throws IOException {
    try (Load load = new Load(server)) {
      load.submit(WARM_UP_JOBS, number -> Work.unique(number, 0, 1, "1ms"));
      load.awaitEnded(WARM_UP_JOBS);
      TimeSpent spent = new TimeSpent(server);
      Stopwatch watch = new Stopwatch();
      load.submit(count, jobs);
      load.awaitEnded((long) WARM_UP_JOBS + count);
      double rate = count / watch.seconds();
      spent.print(count);
      return rate;
    }
  }
}
