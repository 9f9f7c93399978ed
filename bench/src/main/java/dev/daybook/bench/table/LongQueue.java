package dev.daybook.bench.table;

import dev.daybook.bench.load.Footprint;
import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import dev.daybook.bench.load.Work;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Fills a queue on a busy cluster, then takes snapshots of it, restarts under it and reorders it.
 */
final class LongQueue {
  private static final int NODES = 11_000;
  private static final int RESTARTS = 3;
  private static final int SNAPSHOTS = 3;

  private LongQueue() {}

  static void run(Trial trial) throws IOException {
    InventedNodes cluster = new InventedNodes(NODES);
    int count = 1_000_000;
    try (Server server = trial.start(cluster)) {
      try (Load load = new Load(server)) {
        Footprint footprint = new Footprint(server.process());
        occupy(load, cluster);
        long empty = footprint.liveHeapBytes();
        trial.record(Measure.ARRAY_SUBMISSIONS, count / fill(load, count));
        trial.record(Measure.HEAP, (footprint.liveHeapBytes() - empty) / (double) count);
      }
      for (int restart = 0; restart < RESTARTS; restart++) {
        trial.record(Measure.RESTART, restart(server, count));
      }
      trial.record(
          Measure.DURING_SNAPSHOT,
          Probe.during(server, () -> takeSnapshots(server)).percentile(99));
      trial.record(
          Measure.DURING_REPRIORITISING, reprioritise(server, cluster, count).percentile(99));
    }
  }

  /** Leaves one node free, which none of the queue's jobs fits on. */
  static void occupy(Load load, InventedNodes cluster) throws IOException {
    load.submit(Work.nodes(cluster.nodes() - 1, 36_000, "10h"));
    load.awaitJobsIn("run", 1);
  }

  static double fill(Load load, int count) throws IOException {
    Stopwatch watch = new Stopwatch();
    load.submit(count, number -> Work.nodes(2, 3600, "1h"));
    double seconds = watch.seconds();
    load.awaitJobsIn("sched", count);
    return seconds;
  }

  static double restart(Server server, int pending) throws IOException {
    TimeSpent spent = new TimeSpent(server).ofNextStart();
    server.kill();
    Stopwatch watch = new Stopwatch();
    server.restart();
    awaitScheduling(server, pending);
    double seconds = watch.seconds();
    spent.print(pending);
    return seconds;
  }

  /** Until every priority is back, and a job behind them all has been backfilled and has ended. */
  static void awaitScheduling(Server server, int pending) throws IOException {
    try (Load load = new Load(server)) {
      long ended = load.jobsIn("inactive");
      load.submit(Work.lastInLine());
      load.awaitEnded(ended + 1);
      load.awaitJobsIn("sched", pending);
    }
  }

  private static void takeSnapshots(Server server) throws IOException {
    try (Load load = new Load(server)) {
      for (int taken = 0; taken < SNAPSHOTS; taken++) {
        load.call("daybook.journal-snapshot", Json.object());
      }
    }
  }

  /**
   * Age has a weight that changes every job's priority in every period, and the period is short.
   */
  static Readings reprioritise(Server server, InventedNodes cluster, int pending)
      throws IOException {
    server.configure(
        cluster.daybookConfig()
            + "[priority]\ntype = 'multifactor'\nperiod = '1s'\nweights.age = 1000000000\n");
    restart(server, pending);
    TimeSpent spent = new TimeSpent(server);
    Readings millis =
        Probe.during(server, () -> LockSupport.parkNanos(Duration.ofSeconds(5).toNanos()));
    spent.print(pending);
    return millis;
  }
}
