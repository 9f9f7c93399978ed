package dev.daybook.scheduler.config;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Constraint;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import java.time.Duration;
import java.util.regex.Pattern;

/**
 * One queue of RFC 33, with the global policy already folded in.
 *
 * @param name empty for the anonymous queue
 * @param defaultDuration zero for none
 */
public record QueueConfig(
    String name,
    Constraint nodes,
    Duration defaultDuration,
    Limits limits,
    AccessList access,
    PreemptConfig preempt,
    double priorityFactor) {
  private static final Pattern NAME = Pattern.compile("[\\w.@+-]{1,64}");

  /** No policy at all. */
  static final QueueConfig PLAIN =
      new QueueConfig(
          "", Constraint.ANY, Duration.ZERO, Limits.NONE, AccessList.ANYONE, PreemptConfig.NONE, 0);

  static QueueConfig anonymous(Fields globalPolicy) {
    return PLAIN.overriddenBy("", Constraint.ANY, globalPolicy, PreemptConfig.NONE, 0);
  }

  static QueueConfig parse(Fields queues, String name, QueueConfig global) {
    if (!NAME.matcher(name).matches()) {
      throw queues.error(name, "a queue's name is 1 to 64 letters, digits or characters of _.@+-");
    }
    Fields queue = queues.object(name);
    queue.allowOnly(
        "hosts",
        "requires",
        "policy",
        "tier",
        "preempt-mode",
        "grace-time",
        "checkpoint-signal",
        "priority-factor");
    double factor = queue.number("priority-factor", 0);
    if (!(factor >= 0 && factor <= 1)) {
      throw queue.expected("priority-factor", "a number from 0 to 1");
    }
    return global.overriddenBy(
        name, nodes(queue), queue.optionalObject("policy"), PreemptConfig.parse(queue), factor);
  }

  private QueueConfig overriddenBy(
      String newName,
      Constraint newNodes,
      Fields policy,
      PreemptConfig newPreempt,
      double newFactor) {
    policy.allowOnly("jobspec", "limits", "access", "scheduler");
    return new QueueConfig(
        newName,
        newNodes,
        systemDefaults(policy).parse("duration", Fsd::parse, defaultDuration),
        limits.overriddenBy(policy.optionalObject("limits")),
        access.overriddenBy(policy.optionalObject("access")),
        newPreempt,
        newFactor);
  }

  static Fields systemDefaults(Fields policy) {
    Fields jobspec = policy.optionalObject("jobspec");
    jobspec.allowOnly("defaults");
    Fields defaults = jobspec.optionalObject("defaults");
    defaults.allowOnly("system");
    Fields system = defaults.optionalObject("system");
    system.allowOnly("duration", "queue");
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
