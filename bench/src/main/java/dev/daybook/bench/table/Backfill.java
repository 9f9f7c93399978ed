package dev.daybook.bench.table;

import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import dev.daybook.bench.load.Work;
import java.io.IOException;
import java.util.Random;

/**
 * The scheduler alone: jobs are queued first, and the clock runs from when the queue is started.
 */
final class Backfill {
  private static final int NODES = 10_000;

  /** Together they ask for a fifth more than the cluster has, so the last of them must wait. */
  private static final int JOBS = 1000;

  private static final int MOST_NODES = 23;

  private Backfill() {}

  static void run(Trial trial) throws IOException {
    try (Server server = trial.start(new InventedNodes(NODES, JOBS, 1));
        Load load = new Load(server)) {
      load.setQueueStarted(false);
      Random random = new Random(1);
      load.submit(JOBS, number -> Work.unique(number, 1 + random.nextInt(MOST_NODES), 1, "1ms"));
      load.awaitJobsIn("sched", JOBS);
      TimeSpent spent = new TimeSpent(server);
      Stopwatch watch = new Stopwatch();
      load.setQueueStarted(true);
      load.await(() -> load.jobsIn("sched") == 0);
      trial.record(Measure.EASY_STARTS, JOBS / watch.seconds());
      spent.print(JOBS);
    }
  }
}
