package dev.daybook.bench.table;

import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import dev.daybook.bench.load.Work;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;

/**
 * The scheduler alone: jobs are queued first, and the clock runs from when the queue is started.
 */
final class Starts {
  private static final int NODES = 10_000;

  private Starts() {}

  static void oneCoreJobs(Trial trial) throws IOException {
    try (Server server = trial.start(new InventedNodes(1100));
        Load load = new Load(server)) {
      int count = trial.size(50_000, 10_000);
      queue(load, count, number -> Work.oneCore("1h"));
      Stopwatch watch = new Stopwatch();
      load.setQueueStarted(true);
      load.awaitJobsIn("run", count);
      trial.record(Measure.STARTS, count / watch.seconds());
    }
  }

  static void easy(Trial trial) throws IOException {
    int fitting = trial.size(50_000, 400);
    int blocked = trial.size(100_000, 200);
    try (Server server = trial.start(new InventedNodes(NODES, Math.max(fitting, blocked + 1)));
        Load load = new Load(server)) {
      queue(load, fitting, number -> Work.nodes(16, 3600, "1ms"));
      Stopwatch watch = new Stopwatch();
      load.setQueueStarted(true);
      load.await(() -> load.jobsIn("sched") == 0);
      trial.record(Measure.EASY_STARTS, fitting / watch.seconds());
      load.awaitEnded(fitting);

      fillAllButOneNode(load);
      // No two are alike, and only the last fits: when it has run, every one has been tried.
      queue(load, blocked, number -> Work.nodes(2 + number % 63, 600 + number, "1ms"));
      load.submit(Work.lastInLine());
      load.awaitJobsIn("sched", blocked + 1L);
      watch = new Stopwatch();
      load.setQueueStarted(true);
      load.awaitEnded(fitting + 1L);
      trial.record(Measure.EASY_ATTEMPTS, blocked / watch.seconds());
    }
  }

  private static void fillAllButOneNode(Load load) throws IOException {
    Random random = new Random(1);
    List<Work> running = new ArrayList<>();
    for (int free = NODES - 1; free > 0; free -= running.get(running.size() - 1).nodes()) {
      running.add(
          Work.nodes(
              Math.min(free, 1 + random.nextInt(128)), 36_000 + random.nextInt(36_000), "10h"));
    }
    load.submit(running.size(), running::get);
    load.awaitJobsIn("run", running.size());
  }

  private static void queue(Load load, int count, IntFunction<Work> jobs) throws IOException {
    load.setQueueStarted(false);
    load.submit(count, jobs);
    load.awaitJobsIn("sched", count);
  }
}
