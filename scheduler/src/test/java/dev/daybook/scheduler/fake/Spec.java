package dev.daybook.scheduler.fake;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.command.Submit;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.ConstraintQuery;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.jobspec.Submission;

/** Builds a submission the way a test's story tells it: {@code nodes(4).limit(100)}. */
public final class Spec {
  private final ObjectNode json = Json.object().put("version", 1);
  private final ObjectNode system =
      json.putObject("attributes").putObject("system").put("duration", 0);
  private final ObjectNode top = json.putArray("resources").addObject();
  private ObjectNode slot = top;
  private int urgency = JobEvent.Urgency.DEFAULT;
  private Caller caller = Cluster.OWNER;

  private Spec() {
    ObjectNode task = json.putArray("tasks").addObject().put("slot", "task");
    task.putArray("command").add("app");
    task.putObject("count").put("per_slot", 1);
  }

  /** Whole nodes. */
  public static Spec nodes(int count) {
    Spec spec = sharedNodes(count, 1);
    spec.top.put("exclusive", true);
    return spec;
  }

  public static Spec sharedNodes(int count, int coresEach) {
    Spec spec = new Spec();
    spec.slot = spec.top.put("type", "node").put("count", count).putArray("with").addObject();
    return spec.fillSlot(1, coresEach);
  }

  public static Spec cores(int count) {
    return slots(count, 1);
  }

  public static Spec slots(int count, int coresEach) {
    return new Spec().fillSlot(count, coresEach);
  }

  private Spec fillSlot(int count, int cores) {
    slot.put("type", "slot").put("count", count).put("label", "task");
    return perSlot("core", cores);
  }

  private Spec perSlot(String type, int count) {
    slot.withArray("with").addObject().put("type", type).put("count", count);
    return this;
  }

  public Spec gpus(int perSlot) {
    return perSlot("gpu", perSlot);
  }

  public Spec gigabytes(int perSlot) {
    return perSlot("memory", perSlot * 1024);
  }

  public Spec limit(long seconds) {
    system.put("duration", seconds);
    return this;
  }

  public Spec simulated(long seconds) {
    system.putObject("exec").putObject("test").put("run_duration", seconds + "s");
    return this;
  }

  public Spec named(String name) {
    system.putObject("job").put("name", name);
    return this;
  }

  public Spec queue(String name) {
    return with("queue", name);
  }

  public Spec requires(String query) {
    return with("constraints", ConstraintQuery.parse(query));
  }

  public Spec depends(String scheme, Object value) {
    system
        .withArray("dependencies")
        .addObject()
        .put("scheme", scheme)
        .put("value", value.toString());
    return this;
  }

  public Spec with(String attribute, String value) {
    return with(attribute, system.textNode(value));
  }

  public Spec with(String attribute, JsonNode value) {
    system.set(attribute, value);
    return this;
  }

  public Spec systemCores(int count) {
    return with("system-cores", system.numberNode(count));
  }

  public Spec resilient() {
    return with("resilient", system.booleanNode(true));
  }

  public Spec urgency(int value) {
    urgency = value;
    return this;
  }

  public Spec by(long guest) {
    caller = new Caller(guest, false);
    return this;
  }

  public Submit toCommand() {
    return new Submit(caller, Submission.parse(json.deepCopy()), urgency, 0);
  }
}
