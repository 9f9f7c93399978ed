package dev.daybook.scheduler.config;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Constraint;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One queue of RFC 33, with the global policy already folded in.
 *
 * @param name empty for the anonymous queue
 * @param parent for a virtual queue, the one whose nodes and policy it inherits
 * @param requires the properties that Flux makes its jobs require
 * @param defaultDuration zero for none
 * @param defaultMemoryPerCore in bytes; zero for none
 * @param beginsStopped whether it is stopped when it first appears
 */
public record QueueConfig(
    String name,
    @Nullable String parent,
    Constraint nodes,
    List<String> requires,
    Duration defaultDuration,
    long defaultMemoryPerCore,
    QueueLimits limits,
    AccessList access,
    PreemptConfig preempt,
    double priorityFactor,
    boolean beginsStopped) {
  private static final Pattern NAME = Pattern.compile("[\\w.@+-]{1,64}");

  /** No policy at all. */
  static final QueueConfig PLAIN =
      new QueueConfig(
          "",
          null,
          Constraint.ANY,
          List.of(),
          Duration.ZERO,
          0,
          QueueLimits.NONE,
          AccessList.ANYONE,
          PreemptConfig.NONE,
          0,
          false);

  public static boolean isValidName(String name) {
    return NAME.matcher(name).matches();
  }

  static QueueConfig anonymous(Fields globalPolicy) {
    return PLAIN.overriddenBy("", Fields.of(Json.object(), ""), globalPolicy);
  }

  static QueueConfig parse(Fields queues, String name, QueueConfig global) {
    if (!isValidName(name)) {
      throw queues.error(name, "a queue's name is 1 to 64 letters, digits or characters of _.@+-");
    }
    Fields queue = queues.object(name);
    queue.allowOnly(
        "hosts",
        "requires",
        "parent",
        "policy",
        "tier",
        "preempt-mode",
        "grace-time",
        "checkpoint-signal",
        "priority-factor",
        "begin-stopped");
    QueueConfig inherited =
        queue.has("parent") ? parse(queues, parentOf(queues, name), global) : global;
    return inherited.overriddenBy(name, queue, queue.optionalObject("policy"));
  }

  private static String parentOf(Fields queues, String name) {
    Fields queue = queues.object(name);
    if (!queue.node().path("parent").isTextual()) {
      throw queue.error("parent", "must be a string, the name of another queue");
    }
    String parent = queue.text("parent");
    if (parent.equals(name)) {
      throw queue.error("parent", "its parent queue is itself");
    }
    if (!queues.has(parent)) {
      throw queue.error(
          "parent", "parent queue " + FormatException.quote(parent) + " is not configured");
    }
    if (queues.object(parent).has("parent")) {
      throw queue.error(
          "parent", "parent queue " + FormatException.quote(parent) + " is itself a virtual queue");
    }
    for (String key : List.of("requires", "hosts", "policy.scheduler")) {
      if (!queue.node().at("/" + key.replace('.', '/')).isMissingNode()) {
        throw queue.error(
            "parent", "a virtual queue must not set \"" + key + "\", which is its parent's");
      }
    }
    return parent;
  }

  private QueueConfig overriddenBy(String newName, Fields queue, Fields policy) {
    policy.allowOnly("jobspec", "limits", "access", "scheduler");
    double factor = queue.number("priority-factor", priorityFactor);
    if (!(factor >= 0 && factor <= 1)) {
      throw queue.expected("priority-factor", "a number from 0 to 1");
    }
    boolean isVirtual = queue.has("parent");
    return new QueueConfig(
        newName,
        isVirtual ? name : null,
        isVirtual ? nodes : nodes(queue),
        isVirtual ? requires : List.copyOf(queue.texts("requires")),
        systemDefaults(policy).parse("duration", Fsd::parse, defaultDuration),
        QueueLimits.memory(systemDefaults(policy), "memory-per-core", defaultMemoryPerCore),
        limits.overriddenBy(policy.optionalObject("limits")),
        access.overriddenBy(policy.optionalObject("access")),
        preempt.overriddenBy(queue),
        factor,
        queue.bool("begin-stopped", false));
  }

  static Fields systemDefaults(Fields policy) {
    Fields jobspec = policy.optionalObject("jobspec");
    jobspec.allowOnly("defaults");
    Fields defaults = jobspec.optionalObject("defaults");
    defaults.allowOnly("system");
    Fields system = defaults.optionalObject("system");
    system.allowOnly("duration", "queue", "memory-per-core");
    return system;
  }

  static void checkHosts(Fields queue, Inventory inventory) {
    if (namesHosts(queue)) {
      queue.parse("hosts", hosts -> InventoryConfig.requireKnown(hosts, inventory));
    }
  }

  private static boolean namesHosts(Fields queue) {
    return queue.has("hosts") && !queue.text("hosts").equals("all");
  }

  private static Constraint nodes(Fields queue) {
    ObjectNode constraint = Json.object();
    if (queue.has("hosts") && queue.has("requires")) {
      throw queue.error("hosts", "give hosts or requires, not both");
    }
    if (namesHosts(queue)) {
      String hosts = queue.text("hosts");
      constraint.putArray(InventoryConfig.areRanks(hosts) ? "ranks" : "hostlist").add(hosts);
    } else if (queue.has("requires")) {
      queue.texts("requires").forEach(constraint.putArray("properties")::add);
    }
    try {
      return Constraint.fromJson(constraint);
    } catch (FormatException e) {
      throw queue.error(queue.has("hosts") ? "hosts" : "requires", String.valueOf(e.getMessage()));
    }
  }
}
