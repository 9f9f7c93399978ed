package dev.daybook.scheduler.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.StateView;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A checked configuration. docs/configuration.md describes every key.
 *
 * @param attached whether the nodes are a Flux instance's, whose job-exec runs the jobs
 * @param defaultQueue empty if there is none
 * @param maxComparisons the most that one listing may take, or 0 for no limit
 * @param json the configuration as it is journaled
 * @param wholeJson the same with the keys that only Flux reads
 * @param ignored the keys that only Flux reads
 */
public record Config(
    Inventory inventory,
    boolean attached,
    boolean exclusiveSystemCores,
    SortedMap<String, QueueConfig> queues,
    String defaultQueue,
    int highestTier,
    SchedulerConfig scheduler,
    PriorityConfig priority,
    DispatchConfig dispatch,
    PurgeLimits purge,
    JournalConfig journal,
    AccessConfig access,
    JobtapConfig jobtap,
    boolean stopsQueuesOnRestart,
    long maxComparisons,
    String json,
    String wholeJson,
    List<String> ignored) {
  static final List<String> JOB_MANAGER_KEYS =
      List.of(
          "inactive-num-limit",
          "inactive-age-limit",
          "stop-queues-on-restart",
          "plugins",
          "prolog",
          "epilog",
          "perilog",
          "housekeeping");

  /** With no {@code resource.config}, the cluster is the host given. */
  public static Config parse(JsonNode document, Inventory.@Nullable Host thisHost) {
    return parse(document, false, resource -> InventoryConfig.parse(resource, thisHost))
        .withKnownHosts();
  }

  /** The nodes are given, and {@code resource.config} only adds what Flux does not know of them. */
  public static Config attached(JsonNode document, Inventory nodes) {
    return parse(document, true, resource -> InventoryConfig.annotate(resource, nodes))
        .withKnownHosts();
  }

  /** Reads a configuration for a simulation on given nodes, in which Flux has no part. */
  public static Config simulated(JsonNode document, Inventory nodes) {
    return parse(document, false, resource -> InventoryConfig.annotate(resource, nodes))
        .withKnownHosts();
  }

  /**
   * Reads a journaled configuration, to explain history. It is not checked against the nodes again.
   */
  public static Config recorded(JsonNode document, Inventory nodes) {
    JsonNode lenient = document.deepCopy();
    // Explaining the past does not need the period, and the journal may hold one that is too short
    // to be taken now.
    if (lenient.path("priority") instanceof ObjectNode priority) {
      priority.remove("period");
    }
    return parse(lenient, false, resource -> nodes);
  }

  private static Config parse(
      JsonNode document, boolean attached, Function<Fields, Inventory> nodes) {
    ObjectNode ours =
        document instanceof ObjectNode file ? ConfigLayers.flatten(file) : Json.object();
    String wholeJson = Json.text(ours);
    List<String> ignored = FluxOnlyKeys.remove(ours);
    Fields root = Fields.of(ours, "");
    root.allowOnly(
        "access",
        "resource",
        "policy",
        "queues",
        "scheduler",
        "priority",
        "dispatch",
        "job-list",
        "job-manager",
        "journal");
    Fields jobManager = root.optionalObject("job-manager");
    jobManager.allowOnly(JOB_MANAGER_KEYS.toArray(String[]::new));
    JobtapConfig jobtap = JobtapConfig.parse(jobManager);

    Fields jobList = root.optionalObject("job-list");
    jobList.allowOnly("max_comparisons");
    Fields resource = root.optionalObject("resource");
    resource.allowOnly("config", "exclude", "exclusive-system-cores", "path");
    Inventory inventory = nodes.apply(resource);
    SortedMap<String, QueueConfig> queues = queues(root);
    return new Config(
        inventory,
        attached,
        resource.bool("exclusive-system-cores", true),
        queues,
        defaultQueue(root, queues.keySet()),
        queues.values().stream().mapToInt(queue -> queue.preempt().tier()).max().orElseThrow(),
        SchedulerConfig.parse(root.optionalObject("scheduler")),
        PriorityConfig.parse(root.optionalObject("priority")),
        DispatchConfig.parse(root.optionalObject("dispatch"), jobManager, jobtap.runsScripts()),
        PurgeLimits.parse(jobManager),
        JournalConfig.parse(root.optionalObject("journal")),
        AccessConfig.parse(root.optionalObject("access")),
        jobtap,
        jobManager.bool("stop-queues-on-restart", false),
        jobList.integer("max_comparisons", 0, Long.MAX_VALUE, 0),
        Json.text(ours),
        wholeJson,
        ignored);
  }

  private Config withKnownHosts() {
    Fields tables = Fields.of(Json.parse(json), "").optionalObject("queues");
    tables.keys().forEach(name -> QueueConfig.checkHosts(tables.object(name), inventory));
    if (queues.values().stream().anyMatch(queue -> queue.defaultMemoryPerCore() > 0)
        && !inventory.isUndiscovered()
        && inventory.hosts().stream().allMatch(host -> host.traits().memoryBytes() == 0)) {
      throw new FormatException(
          "memory-per-core: no node has any memory, so no job could run; give resource.config its memory");
    }
    return this;
  }

  /**
   * Adds the id of each bank's user who has limits of their own. It is journaled so, because
   * whoever explains a wait may not know the site's users.
   */
  public Config withUserids(Function<String, OptionalLong> lookUp) {
    JsonNode document = Json.parse(json);
    for (JsonNode bank : document.at("/priority/banks")) {
      for (Map.Entry<String, JsonNode> user : bank.path("users").properties()) {
        if (user.getValue() instanceof ObjectNode member
            && member.has("limits")
            && !member.has("userid")) {
          lookUp.apply(user.getKey()).ifPresent(userid -> member.put("userid", userid));
        }
      }
    }
    return new Config(
        inventory,
        attached,
        exclusiveSystemCores,
        queues,
        defaultQueue,
        highestTier,
        scheduler,
        PriorityConfig.parse(Fields.of(document, "").optionalObject("priority")),
        dispatch,
        purge,
        journal,
        access,
        jobtap,
        stopsQueuesOnRestart,
        maxComparisons,
        Json.text(document),
        wholeJson,
        ignored);
  }

  private static SortedMap<String, QueueConfig> queues(Fields root) {
    QueueConfig global = QueueConfig.anonymous(root.optionalObject("policy"));
    Fields tables = root.optionalObject("queues");
    SortedMap<String, QueueConfig> queues = new TreeMap<>();
    for (String name : tables.keys()) {
      queues.put(name, QueueConfig.parse(tables, name, global));
    }
    if (queues.isEmpty()) {
      queues.put("", global);
    }
    return Collections.unmodifiableSortedMap(queues);
  }

  private static String defaultQueue(Fields root, Set<String> names) {
    Fields defaults = QueueConfig.systemDefaults(root.optionalObject("policy"));
    String name = defaults.optionalText("queue");
    if (name != null && !names.contains(name)) {
      throw defaults.error("queue", "there is no table [queues." + name + "]");
    }
    return name != null ? name : names.size() == 1 ? names.iterator().next() : "";
  }

  public int tierOf(Job job) {
    return highestTier == 0 ? 0 : queue(job.queue()).preempt().tier();
  }

  /** The event that keeps a queue's jobs from starting: its own stop, or else its parent's. */
  public ClusterEvent.@Nullable QueueChange stopOf(String queue, StateView state) {
    ClusterEvent.QueueChange own = state.queue(queue).stopped();
    String parent = queue(queue).parent();
    return own != null || parent == null ? own : state.queue(parent).stopped();
  }

  /** Whether the jobs of a queue may start. */
  public boolean isStarted(String queue, StateView state) {
    return queues.containsKey(queue) && stopOf(queue, state) == null;
  }

  public List<String> queueNames() {
    return List.copyOf(queues.keySet());
  }

  /**
   * A queue that has left the configuration has no limits, so that its jobs wait and do not fail.
   */
  public QueueConfig queue(String name) {
    return queues.getOrDefault(name, QueueConfig.PLAIN);
  }
}
