package dev.daybook.bench.table;

import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import dev.daybook.bench.load.Work;
import java.io.IOException;

/** One client that waits for each answer, from the moment that the server has started. */
final class OneAtATime {
  private static final int JOBS = 200;

  private OneAtATime() {}

  static void run(Trial trial) throws IOException {
    try (Server server = trial.start(new InventedNodes(1000));
        Load load = new Load(server)) {
      load.setQueueStarted(false);
      Readings millis = new Readings();
      TimeSpent spent = new TimeSpent(server);
      for (int number = 0; number < JOBS; number++) {
        Work job = Work.mixed(number, "1h");
        Stopwatch watch = new Stopwatch();
        load.submit(job);
        millis.add(watch.millis());
        if (number == 0) {
          trial.record(Measure.FIRST_SUBMISSION, millis.median());
        }
      }
      trial.record(Measure.ONE_AT_A_TIME, millis.median());
      spent.print(JOBS);
    }
  }
}
