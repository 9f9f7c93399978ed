package dev.daybook.bench.table;

import dev.daybook.bench.load.Footprint;
import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Work;
import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The memory of pending jobs that each have a name, and a 4 KB environment that differs in one
 * variable.
 */
final class Environments {
  private static final String SHARED =
      IntStream.range(0, 64)
          .mapToObj(n -> "\"VARIABLE_" + n + "\":\"" + "/opt/tool".repeat(6) + "\",")
          .collect(Collectors.joining());

  private Environments() {}

  static void run(Trial trial) throws IOException {
    try (Server server = trial.start(new InventedNodes(1000));
        Load load = new Load(server)) {
      Footprint footprint = new Footprint(server.process());
      int count = trial.size(200_000, 0);
      load.setQueueStarted(false);
      long heap = footprint.liveHeapBytes();
      long resident = footprint.residentBytes();
      load.submit(
          count,
          number ->
              Work.oneCore("1h").withEnvironment(SHARED + "\"FLUX_JOB_CC\":\"" + number + "\""));
      load.awaitJobsIn("sched", count);
      trial.record(Measure.RESIDENT, (footprint.residentBytes() - resident) / (double) count);
      trial.record(
          Measure.HEAP_WITH_ENVIRONMENT, (footprint.liveHeapBytes() - heap) / (double) count);
    }
  }
}
