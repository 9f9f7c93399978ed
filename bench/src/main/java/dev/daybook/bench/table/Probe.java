package dev.daybook.bench.table;

import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import dev.daybook.bench.load.Work;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/**
 * Submits a job and asks for the counts, in turn, on a fixed timetable. A request that a stall
 * holds back is timed from when it was due, so a stall counts for as many requests as it delays.
 */
final class Probe {
  private static final Duration INTERVAL = Duration.ofMillis(10);

  interface Disturbance {
    void run() throws IOException;
  }

  private Probe() {}

  /** The milliseconds that each request took. */
  static Samples during(Server server, Disturbance disturbance) throws IOException {
    Samples millis = new Samples();
    try (Load load = new Load(server)) {
      FutureTask<Boolean> meanwhile =
          new FutureTask<>(
              () -> {
                disturbance.run();
                return true;
              });
      new Thread(meanwhile).start();
      for (long due = System.nanoTime(); !meanwhile.isDone(); due += INTERVAL.toNanos()) {
        LockSupport.parkNanos(due - System.nanoTime());
        if (millis.size() % 2 == 0) {
          load.submit(Work.nodes(2, 3600, "1h"));
        } else {
          load.stats();
        }
        millis.add(new Stopwatch(due).millis());
      }
      meanwhile.get();
    } catch (InterruptedException | ExecutionException e) {
      throw new IOException(e);
    }
    return millis;
  }
}
