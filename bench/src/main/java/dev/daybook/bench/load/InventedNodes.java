package dev.daybook.bench.load;

import java.util.ArrayList;
import java.util.List;

/**
 * Invented nodes of 48 cores or, with none, this host.
 *
 * @param backfillDepth if not zero, EASY is wanted, over so many jobs
 * @param brokers how many of Flux's brokers share this host
 */
public record InventedNodes(int nodes, int backfillDepth, int brokers) {
  public static final int CORES = 48;
  public static final InventedNodes THIS_HOST = new InventedNodes(0);
  public static final InventedNodes THREE_BROKERS = new InventedNodes(0, 0, 3);

  public InventedNodes(int nodes) {
    this(nodes, 0, 1);
  }

  /** EASY is Daybook's default, and it has no depth. */
  public String daybookConfig() {
    return nodes == 0
        ? ""
        : "[[resource.config]]\nhosts = 'n[0-%d]'\ncores = '0-%d'\n"
            .formatted(nodes - 1, CORES - 1);
  }

  List<String> fluxOptions() {
    List<String> options = new ArrayList<>(List.of("--test-size=" + brokers));
    if (nodes > 0) {
      options.add("--conf=fake-resources.nnodes=" + nodes);
      options.add("--conf=fake-resources.cores-per-node=" + CORES);
      options.add("--conf=exec.testexec.allow-guests=true");
    }
    if (backfillDepth > 0) {
      options.add("--conf=sched-fluxion-qmanager.queue-policy=\"easy\"");
      options.add("--conf=sched-fluxion-qmanager.queue-params.queue-depth=" + backfillDepth);
    }
    return options;
  }
}
