package dev.daybook.bench.table;

import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import java.io.IOException;

/** Each server's own command line, from the start of the process to its end. */
final class CommandLatency {
  private static final int RUNS = 11;

  private CommandLatency() {}

  static void run(Trial trial) throws IOException {
    try (Server server = trial.start(InventedNodes.THIS_HOST);
        Load load = new Load(server)) {
      load.setQueueStarted(false);
      trial.record(Measure.SUBMIT_COMMAND, medianMillis(server.command("submit", "true")));
      trial.record(Measure.JOBS_COMMAND, medianMillis(server.command("jobs")));
    }
  }

  static double medianMillis(ProcessBuilder command) throws IOException {
    Readings millis = new Readings();
    while (millis.size() < RUNS) {
      millis.add(1000 * Trial.time(command));
    }
    return millis.median();
  }
}
