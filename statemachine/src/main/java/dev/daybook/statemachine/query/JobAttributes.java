package dev.daybook.statemachine.query;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.EventJson;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.UnknownFact;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobSize;
import dev.daybook.statemachine.job.JobState;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes jobs by the attributes of RFC 43, leaving out those that a job does not have yet. */
public final class JobAttributes {
  /** Gives a number, a boolean, text, JSON or a time; or null. */
  private interface Getter {
    @Nullable JsonNode of(Job job);
  }

  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final Map<String, Getter> STANDARD = standard();

  /** Ours. They are left out of "all", which stock clients expect to mean RFC 43's. */
  private static final Map<String, Getter> EXTRA = extra();

  /** All that {@code jobs --json} shows. */
  public static final List<String> EVERYTHING =
      Stream.concat(Stream.of("all"), EXTRA.keySet().stream()).toList();

  private final Map<String, Getter> chosen = new LinkedHashMap<>();

  /** With the usage of running jobs too, which no event has yet. */
  public JobAttributes(
      List<String> names, Function<JobId, Optional<JobEvent.Measured>> usageSoFar) {
    this(names);
    chosen.computeIfPresent(
        "usage",
        (name, recorded) ->
            job ->
                job.usage() == null && job.state().isRunning()
                    ? usageSoFar.apply(job.id()).map(EventJson::context).orElse(null)
                    : recorded.of(job));
  }

  public JobAttributes(List<String> names) {
    for (String name : names) {
      Getter getter = STANDARD.getOrDefault(name, EXTRA.get(name));
      if (getter != null) {
        chosen.put(name, getter);
      } else if (name.equals("all")) {
        chosen.putAll(STANDARD);
      } else if (!name.equals("id")) {
        throw new FormatException(
            "attrs: " + FormatException.shorten(name, 64) + " is not a valid attribute of a job");
      }
    }
  }

  public static Set<String> standardNames() {
    return Collections.unmodifiableSet(STANDARD.keySet());
  }

  public ObjectNode describe(Job job) {
    ObjectNode json = Json.object();
    json.set("id", job.id().toJson());
    chosen.forEach(
        (name, getter) -> {
          JsonNode value = getter.of(job);
          if (value != null) {
            json.set(name, value);
          }
        });
    return json;
  }

  private static Map<String, Getter> extra() {
    Map<String, Getter> all = new LinkedHashMap<>();
    all.put(
        "R",
        unless(
            UnknownFact.CORE_IDS,
            job -> job.wasAllocated() ? job.datedResources().toJson() : null));
    all.put(
        "suspended",
        job -> job.state() == JobState.RUN ? JSON.booleanNode(job.isSuspended()) : null);
    all.put("usage", JobAttributes::usage);
    all.put("array_id", job -> text(job.jobspec().arrayId()));
    all.put(
        "array_index",
        job -> job.submit().arrayIndex() < 0 ? null : number(job.submit().arrayIndex()));
    all.put("requeued_as", job -> job.successor() == null ? null : job.successor().toJson());
    all.put("ngpus", unless(UnknownFact.GPUS, job -> number(JobSize.of(job).gpus())));
    all.put("memory_bytes", job -> positive(JobSize.of(job).memoryBytes()));
    all.put("source_id", job -> job.imported() == null ? null : text(job.imported().sourceId()));
    all.put("user", job -> job.imported() == null ? null : text(job.imported().user()));
    all.put("unknown", job -> job.imported() == null ? null : EventJson.unknownOf(job.imported()));
    return all;
  }

  /** Another system's log may have one of the two figures alone. */
  private static @Nullable JsonNode usage(Job job) {
    if (job.usage() == null) {
      return null;
    }
    JsonNode usage = EventJson.context(job.usage());
    if (job.imported() != null) {
      usage.properties().removeIf(figure -> figure.getValue().asDouble() == 0);
    }
    return usage;
  }

  private static Getter unless(UnknownFact fact, Getter getter) {
    return job -> job.lacks(fact) ? null : getter.of(job);
  }

  /** In the order that Flux gives them, for scripts that compare listings as text. */
  private static Map<String, Getter> standard() {
    Map<String, Getter> all = new LinkedHashMap<>();
    all.put("userid", unless(UnknownFact.USERID, job -> number(job.userid())));
    all.put("urgency", job -> job.imported() != null ? null : number(job.urgency()));
    all.put(
        "priority",
        unless(
            UnknownFact.PRIORITY,
            job -> job.priority().isPresent() ? number(job.priority().getAsLong()) : null));
    for (JobState state : JobState.values()) {
      all.put(timeName(state), job -> time(job, job.entered(state)));
    }
    all.put("state", job -> number(job.state().bit()));
    all.put("name", job -> text(job.name()));
    all.put("cwd", job -> systemAttribute(job, "cwd"));
    all.put("queue", job -> text(job.jobspec().queue()));
    all.put("project", job -> systemAttribute(job, "project"));
    all.put("bank", job -> text(job.jobspec().bank()));
    addSizes(all);
    addOutcome(all);
    all.put("expiration", JobAttributes::expiration);
    all.put("annotations", JobAttributes::annotations);
    all.put(
        "waitstatus",
        job -> job.waitStatus().isPresent() ? number(job.waitStatus().getAsInt()) : null);
    all.put("dependencies", JobAttributes::dependencies);
    return all;
  }

  private static void addSizes(Map<String, Getter> all) {
    all.put("ntasks", job -> positive(tasks(job)));
    all.put("ncores", job -> positive(JobSize.of(job).cores()));
    all.put(
        "duration",
        unless(
            UnknownFact.TIME_LIMIT, job -> JSON.numberNode(Fsd.seconds(job.jobspec().duration()))));
    all.put("nnodes", job -> positive(JobSize.of(job).nodes()));
    all.put(
        "ranks",
        unless(
            UnknownFact.CORE_IDS,
            job -> job.wasAllocated() ? text(job.resources().ranks().toBracketed()) : null));
    all.put(
        "nodelist",
        unless(
            UnknownFact.HOSTS,
            job -> job.wasAllocated() ? text(job.resources().nodelist()) : null));
  }

  private static @Nullable JsonNode expiration(Job job) {
    if (!job.wasAllocated() || job.imported() != null) {
      return null;
    }
    return job.expiration().equals(Timestamp.NEVER)
        ? JSON.numberNode(0.0)
        : time(job, job.expiration());
  }

  /** Tasks for each node or core are known only once those are. Until then this gives 0. */
  private static long tasks(Job job) {
    if (!job.jobspec().document().contains("per-resource")) {
      return job.jobspec().tasks();
    }
    JsonNode each = job.jobspec().systemAttribute("shell").at("/options/per-resource");
    JobSize size = JobSize.of(job);
    return switch (each.path("type").asText()) {
      case "node" -> size.nodes() * each.path("count").asLong(1);
      case "core" -> size.cores() * each.path("count").asLong(1);
      default -> job.jobspec().tasks();
    };
  }

  private static void addOutcome(Map<String, Getter> all) {
    all.put(
        "success",
        job -> job.result() == null ? null : JSON.booleanNode(job.result() == JobResult.COMPLETED));
    all.put(
        "exception_occurred",
        job -> job.result() == null ? null : JSON.booleanNode(job.worstException() != null));
    all.put("exception_type", ofException(raised -> JSON.textNode(raised.exceptionType())));
    all.put("exception_severity", ofException(raised -> number(raised.severity())));
    all.put("exception_note", ofException(raised -> JSON.textNode(raised.note())));
    all.put("result", job -> job.result() == null ? null : number(job.result().bit()));
  }

  private static Getter ofException(Function<JobEvent.Raised, JsonNode> field) {
    return job ->
        job.result() == null || job.worstException() == null
            ? null
            : field.apply(job.worstException());
  }

  static String timeName(JobState state) {
    return state == JobState.NEW ? "t_submit" : "t_" + state.name().toLowerCase(Locale.ROOT);
  }

  private static @Nullable JsonNode systemAttribute(Job job, String key) {
    JsonNode value = job.jobspec().systemAttribute(key);
    return value.isMissingNode() ? null : value;
  }

  private static @Nullable JsonNode annotations(Job job) {
    ObjectNode annotations = Json.object();
    if (job.wasAllocated() && !job.lacks(UnknownFact.CORE_IDS)) {
      annotations.putObject("sched").put("resource_summary", job.resources().summary());
    }
    if (!job.estimate().equals(Timestamp.NEVER)) {
      annotations.putObject("sched").put("t_estimate", job.dated(job.estimate()).seconds());
    }
    if (job.state().isPending() && job.refusal() != null) {
      annotations.withObjectProperty("sched").put("reason_pending", job.refusal().reason());
    }
    ObjectNode memos = memos(job);
    if (!memos.isEmpty()) {
      annotations.set("user", memos);
    }
    return annotations.isEmpty() ? null : annotations;
  }

  /** A job's memos, as one new object. */
  public static ObjectNode memos(Job job) {
    ObjectNode memos = Json.object();
    job.memos().forEach(memo -> merge(memos, Json.parse(memo.json())));
    return memos;
  }

  /** Adds a memo to others. A null removes its key, and objects merge key by key. */
  public static void merge(ObjectNode into, JsonNode changes) {
    for (Map.Entry<String, JsonNode> change : changes.properties()) {
      if (change.getValue().isNull()) {
        into.remove(change.getKey());
      } else if (change.getValue().isObject()
          && into.get(change.getKey()) instanceof ObjectNode nested) {
        merge(nested, change.getValue());
      } else {
        into.set(change.getKey(), change.getValue());
      }
    }
  }

  private static @Nullable JsonNode dependencies(Job job) {
    // As in Flux, a job whose dependencies are all met keeps an empty list.
    if (job.imported() != null || !job.hadDependencies()) {
      return null;
    }
    ArrayNode open = Json.array();
    job.openDependencies().forEach(open::add);
    return open;
  }

  private static JsonNode number(long value) {
    return JSON.numberNode(value);
  }

  private static @Nullable JsonNode positive(long value) {
    return value > 0 ? number(value) : null;
  }

  private static @Nullable JsonNode text(@Nullable String value) {
    return value == null ? null : JSON.textNode(value);
  }

  private static @Nullable JsonNode time(Job job, @Nullable Timestamp value) {
    return value == null ? null : JSON.numberNode(job.dated(value).seconds());
  }
}
