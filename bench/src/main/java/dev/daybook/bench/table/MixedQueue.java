package dev.daybook.bench.table;

import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import dev.daybook.bench.load.Work;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.util.Map;

/** A hundred users fill a stopped queue. It is then listed, and the server is restarted. */
final class MixedQueue {
  static final InventedNodes CLUSTER = new InventedNodes(1000);
  private static final int JOBS = 100_000;
  private static final int LISTINGS = 3;

  /** Flux's own job manager would need much more than five minutes to restart with them all. */
  private static final int JOBS_FOR_FLUXS_RESTART = 10_000;

  private MixedQueue() {}

  static void run(Trial trial) throws IOException {
    try (Server server = trial.start(CLUSTER)) {
      trial.record(Measure.SUBMISSIONS, fill(server, JOBS));
      Map<String, Long> resident = server.residentBytes();
      trial.record(
          Measure.RESIDENT, resident.values().stream().mapToLong(bytes -> bytes).sum() / 1e6);
      System.err.println("  bytes resident: " + resident);
      try (Load load = new Load(server)) {
        TimeSpent spent = new TimeSpent(server);
        trial.record(Measure.LIST_ALL, listingMillis(load, "{}", JOBS));
        spent.print(LISTINGS * JOBS);
        spent = new TimeSpent(server);
        String usersActive = "{\"and\":[{\"userid\":[%d]},{\"states\":[\"active\"]}]}";
        trial.record(
            Measure.LIST_ONE_USER,
            listingMillis(load, usersActive.formatted(Work.userOf(0)), JOBS / 100));
        spent.print(LISTINGS * JOBS / 100);
      }
      if (trial.isDaybook()) {
        trial.record(Measure.RESTART_PER_JOB, restartMicros(server, JOBS) / JOBS);
      }
    }
  }

  static void restartFlux(Trial trial) throws IOException {
    try (Server server = trial.start(CLUSTER)) {
      fill(server, JOBS_FOR_FLUXS_RESTART);
      trial.record(
          Measure.RESTART_PER_JOB,
          restartMicros(server, JOBS_FOR_FLUXS_RESTART) / JOBS_FOR_FLUXS_RESTART);
    }
  }

  static Work job(int number) {
    return Work.mixed(number, "1h").by(Work.userOf(number));
  }

  /** Returns the rate. */
  private static double fill(Server server, int count) throws IOException {
    try (Load load = new Load(server)) {
      load.setQueueStarted(false);
      TimeSpent spent = new TimeSpent(server);
      Stopwatch watch = new Stopwatch();
      load.submit(count, MixedQueue::job);
      double rate = count / watch.seconds();
      spent.print(count);
      load.awaitJobsIn("sched", count);
      return rate;
    }
  }

  private static double listingMillis(Load load, String constraint, int expected) {
    Readings millis = new Readings();
    while (millis.size() < LISTINGS) {
      Stopwatch watch = new Stopwatch();
      int listed = load.list(Json.parse(constraint));
      millis.add(watch.millis());
      if (listed != expected) {
        throw new IllegalStateException(listed + " jobs were listed, of " + expected);
      }
    }
    return millis.median();
  }

  /** From the start, until every job is counted and one of them runs. */
  private static double restartMicros(Server server, int pending) throws IOException {
    TimeSpent spent = new TimeSpent(server).ofNextStart();
    server.stop();
    Stopwatch watch = new Stopwatch();
    server.restart();
    try (Load load = new Load(server)) {
      load.setQueueStarted(true);
      load.awaitJobsIn("total", pending);
      load.awaitJobsIn("run", 1);
      double micros = watch.seconds() * 1e6;
      spent.print(pending);
      return micros;
    }
  }
}
