package dev.daybook.bench.table;

import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Work;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * Whether a restart grows faster than the queue, and whether clients are served during a full pass.
 */
public final class Growth {
  private Growth() {}

  public static void run(Path checkout) throws IOException {
    System.out.println(
        "| Jobs of one user | Restart | Slowest submit or status during full passes |\n|---|---|---|");
    InventedNodes cluster = new InventedNodes(1000);
    for (int count : List.of(16_384, 65_536, 262_144)) {
      try (Server server = new Server(checkout, Server.Kind.STANDALONE, cluster, "")) {
        try (Load load = new Load(server)) {
          LongQueue.occupy(load, cluster);
          // No two limits are equal, so a pass has to try every job.
          load.submit(count, number -> Work.nodes(2, 3600 + number, "1h"));
        }
        double restart = LongQueue.restart(server, count);
        double slowest = LongQueue.reprioritise(server, cluster, count).percentile(100);
        System.out.printf(
            Locale.US,
            "| %,d | %s s | %s ms |%n",
            count,
            Results.figure(restart),
            Results.figure(slowest));
      }
    }
  }
}
