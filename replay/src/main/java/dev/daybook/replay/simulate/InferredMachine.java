package dev.daybook.replay.simulate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.scheduler.config.QueueConfig;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.HostUse;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobSize;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The machine behind a history that does not state it. Each host gets the most that jobs ever held
 * of it at once.
 */
final class InferredMachine implements Observer {
  /** A pool of up to so many cores has a node for each, so that views of it show every core. */
  private static final int MAX_CORES_AS_NODES = 16_384;

  /**
   * A larger one is a single node of this name. Its jobs start just as they would on a node for
   * each core, and cost far less, since a job's cost is by the nodes that it takes.
   */
  static final String LARGE_POOL = "pool";

  private static final int MAX_IDS = 1 << 20;

  private static final class Load {
    final Set<String> queues = new TreeSet<>();
    long cores;
    long gpus;
    long mostCores;
    long mostGpus;

    void add(long moreCores, long moreGpus) {
      cores += moreCores;
      gpus += moreGpus;
      mostCores = Math.max(mostCores, cores);
      mostGpus = Math.max(mostGpus, gpus);
    }
  }

  private final Map<String, Load> hosts = new TreeMap<>();
  private final Load whole = new Load();

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (before.isComputing() == after.isComputing()) {
      return;
    }
    int sign = after.isComputing() ? 1 : -1;
    List<HostUse> uses = HostUse.of(after);

    whole.add(sign * JobSize.of(after).cores(), 0);
    whole.queues.add(after.queue());
    for (HostUse use : uses) {
      Load load = hosts.computeIfAbsent(use.host(), unused -> new Load());
      load.add(sign * (long) Math.ceil(use.cores()), sign * (long) Math.ceil(use.gpus()));
      load.queues.add(after.queue());
    }
  }

  /**
   * False if the source does not say where jobs ran, so that the machine is only a number of cores.
   */
  boolean hasHosts() {
    return !hosts.isEmpty();
  }

  /** Each queue has the hosts that its jobs ran on. */
  JsonNode config() {
    if (!hasHosts()) {
      return pool(whole.mostCores);
    }
    ObjectNode config = Json.object();
    if (whole.queues.stream().allMatch(QueueConfig::isValidName)) {
      whole.queues.forEach(
          queue ->
              config
                  .withObjectProperty("queues")
                  .putObject(queue)
                  .putArray("requires")
                  .add(propertyOf(queue)));
    }
    return config;
  }

  private static String propertyOf(String queue) {
    return "in-" + queue;
  }

  @Nullable Inventory nodes() {
    List<Inventory.Host> nodes = new ArrayList<>();
    hosts.forEach(
        (name, load) -> {
          List<String> properties =
              load.queues.stream()
                  .filter(QueueConfig::isValidName)
                  .map(InferredMachine::propertyOf)
                  .toList();
          nodes.add(
              new Inventory.Host(
                  nodes.size(),
                  name,
                  new Inventory.Traits(
                      firstIds(Math.max(1, load.mostCores)),
                      IdSet.EMPTY,
                      firstIds(load.mostGpus),
                      0,
                      "",
                      properties,
                      false)));
        });
    return hasHosts() ? new Inventory(nodes) : null;
  }

  /** The configuration of so many cores, any of which a job may have. */
  static JsonNode pool(long cores) {
    if (cores > MAX_IDS) {
      throw new FormatException(
          "a machine of %,d processors is over the limit of %,d".formatted(cores, MAX_IDS));
    }
    boolean isLarge = cores > MAX_CORES_AS_NODES;
    ObjectNode config = Json.object();
    config
        .putObject("resource")
        .putArray("config")
        .addObject()
        .put("hosts", isLarge ? LARGE_POOL : "node[0-" + (cores - 1) + "]")
        .put("cores", firstIds(isLarge ? cores : 1).toString());
    return config;
  }

  private static IdSet firstIds(long count) {
    return count == 0 ? IdSet.EMPTY : IdSet.range(0, (int) Math.min(MAX_IDS, count) - 1);
  }
}
