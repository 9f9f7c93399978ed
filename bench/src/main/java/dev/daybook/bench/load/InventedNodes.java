package dev.daybook.bench.load;

import java.util.ArrayList;
import java.util.List;

/**
 * Invented nodes of 48 cores or, with none, this host.
 *
 * @param backfillDepth if not zero, EASY is wanted, over so many jobs
 */
public record InventedNodes(int nodes, int backfillDepth) {
  public static final int CORES = 48;
  public static final InventedNodes THIS_HOST = new InventedNodes(0);

  public InventedNodes(int nodes) {
    this(nodes, 0);
  }

  /** EASY is Daybook's default, and it has no depth. */
  public String daybookConfig() {
    return nodes == 0
        ? ""
        : "[[resource.config]]\nhosts = 'n[0-"
            + (nodes - 1)
            + "]'\ncores = '0-"
            + (CORES - 1)
            + "'\n";
  }

  List<String> fluxOptions() {
    List<String> options = new ArrayList<>();
    if (nodes > 0) {
      options.add("--conf=fake-resources.nnodes=" + nodes);
      options.add("--conf=fake-resources.cores-per-node=" + CORES);
    }
    if (backfillDepth > 0) {
      options.add("--conf=sched-fluxion-qmanager.queue-policy=\"easy\"");
      options.add("--conf=sched-fluxion-qmanager.queue-params.queue-depth=" + backfillDepth);
    }
    return options;
  }
}
