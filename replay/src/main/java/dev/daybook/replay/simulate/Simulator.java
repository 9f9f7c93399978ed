package dev.daybook.replay.simulate;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.command.Submit;
import dev.daybook.scheduler.config.Account;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Policy;
import dev.daybook.scheduler.core.Follower;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.jobspec.Dependency;
import dev.daybook.statemachine.jobspec.Submission;
import dev.daybook.statemachine.state.State;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Runs a trace through the engine. At one instant, all ends and arrivals come before one pass. */
public final class Simulator {
  private final Trace trace;
  private final Config config;
  private final State state = new State();
  private final VirtualPorts world;
  private final Engine engine;

  private final Map<JobId, JobId> newIds = new HashMap<>();
  private final Map<JobId, Trace.Arrival> active = new HashMap<>();
  private final Map<String, Integer> skipped;
  private final Measures simulated = new Measures();
  private final Measures real = new Measures();

  /**
   * @param userids those of the users that the configuration names, as far as this host knows them
   * @param records each is passed on as it is made, and is valid only during that call
   */
  public Simulator(
      Trace trace, Config config, Map<String, Long> userids, Consumer<ByteBuffer> records) {
    this.trace = trace;
    this.config = config;
    this.skipped = new TreeMap<>(trace.skipped());
    this.world = new VirtualPorts(trace.arrivals().get(0).time(), records);
    Map<String, Long> known = trace.userids().isEmpty() ? userids : trace.userids();
    this.engine =
        new Engine(state, config, world.with(new BankUsers(trace, config.priority(), known)));
    engine
        .events()
        .addFollower(
            new Follower() {
              @Override
              public void onJob(Job before, Job after, JobEvent event) {
                if (event.type() == JobEventType.CLEAN) {
                  ended(after);
                }
              }
            });
  }

  /** The trace's own configuration or another, with its policy replaced if one is given. */
  public static Config configFor(Trace trace, @Nullable JsonNode other, @Nullable Policy policy) {
    JsonNode chosen = other != null ? other : trace.config();
    if (chosen == null) {
      throw new FormatException(
          "the trace's header has no MaxProcs; describe the machine with --config");
    }
    ObjectNode document = withoutSiteCode(chosen);
    boolean describesNodes = other != null && other.path("resource").findValue("cores") != null;
    if (!document.path("resource").has("config")
        && trace.config() != null
        && trace.config().path("resource").has("config")) {
      document
          .withObjectProperty("resource")
          .set("config", trace.config().path("resource").path("config"));
    }

    if (trace.machine() == Trace.Machine.INFERRED
        && !describesNodes
        && trace.config() != null
        && trace.config().has("queues")) {
      document.putIfAbsent("queues", trace.config().path("queues"));
    }
    // A simulation has no administrator to start a queue.
    document
        .path("queues")
        .forEach(
            queue -> {
              if (queue instanceof ObjectNode table) {
                table.remove("begin-stopped");
              }
            });
    if (document.path("priority").path("type").asText().equalsIgnoreCase("command")) {
      document.remove("priority");
    }
    if (policy != null) {
      document
          .withObjectProperty("scheduler")
          .put("policy", policy.name().toLowerCase(Locale.ROOT));
    }
    // The journaled configuration may only have annotated this host, or the nodes of Flux.
    return describesNodes || trace.nodes() == null
        ? Config.parse(document, null)
        : Config.simulated(document, trace.nodes());
  }

  /** A copy of a configuration, without the code that a what-if must not run. */
  static ObjectNode withoutSiteCode(JsonNode config) {
    ObjectNode document = config.deepCopy();
    document.remove("dispatch");
    document
        .withObjectProperty("job-manager")
        .remove(List.of("prolog", "epilog", "housekeeping", "plugins"));
    return document;
  }

  /** Tells of its progress, in jobs submitted, and returns the measures. */
  public ObjectNode run(IntConsumer progress) {
    List<Trace.Arrival> arrivals = trace.arrivals();
    int next = 0;
    for (Timestamp now = world.wall(); !now.equals(Timestamp.NEVER); ) {
      world.jumpTo(now);
      while (next < arrivals.size() && !arrivals.get(next).time().isAfter(now)) {
        submit(arrivals.get(next++));
        progress.accept(next);
      }
      engine.step();
      engine.committed(world.lastSeq());
      Timestamp due = engine.idleTime().map(now::plus).orElse(Timestamp.NEVER);
      now =
          next < arrivals.size()
              ? Timestamp.min(due, arrivals.get(next).time())
              : active.isEmpty() ? Timestamp.NEVER : due;
    }
    active.keySet().forEach(id -> skip("never started"));
    return measures();
  }

  private void submit(Trace.Arrival arrival) {
    ObjectNode changes = Json.object();
    changes
        .putObject("attributes.system.exec.test")
        .put("run_duration", Fsd.seconds(arrival.run().runTime()))
        .put("wait_status", arrival.run().waitStatus());
    // Where the source does not say what its queues were, a machine that has none takes all its
    // jobs.
    if (trace.machine() != Trace.Machine.JOURNALED && config.queues().containsKey("")) {
      changes.putNull("attributes.system.queue");
    }
    var submission =
        new Submission(arrival.jobspec().updated(changes), arrival.name(), dependencies(arrival));
    // A trace has no account names to hold against access lists, and its urgencies were allowed.
    Submit submit =
        new Submit(
            new Caller(arrival.userid(), true, Account.ANYONE), submission, arrival.urgency(), 0);
    CompletableFuture<Job> reply = new CompletableFuture<>();
    engine.execute(submit, reply);
    engine.committed(world.lastSeq());
    try {
      JobId id = reply.join().id();
      newIds.put(arrival.id(), id);
      active.put(id, arrival);
    } catch (CompletionException e) {
      // Only the kind of refusal is kept, so that like refusals are counted together.
      String why = String.valueOf(requireNonNull(e.getCause()).getMessage());
      skip(
          why.startsWith("unsatisfiable")
              ? "can never fit"
              : why.startsWith("bank")
                  ? "its user is not in its bank"
                  : why.contains("a limit") || why.contains("never start")
                      ? "over a limit of its user or bank"
                      : "refused by its queue");
    }
  }

  /** The job did run, so all that matters of a dependency is what it made the job wait for. */
  private List<Dependency> dependencies(Trace.Arrival arrival) {
    List<Dependency> dependencies = new ArrayList<>();
    for (Prerequisite prerequisite : arrival.prerequisites()) {
      String array = prerequisite.array();
      if (array != null) {
        if (state.hasArray(arrival.userid(), array)) {
          dependencies.add(new Dependency(schemeOf(prerequisite), prerequisite.value()));
        }
        continue;
      }
      if (!prerequisite.namesJob()) {
        dependencies.add(
            new Dependency(
                prerequisite.kind() == Prerequisite.Kind.SINGLETON ? "singleton" : "begin-time",
                prerequisite.value()));
        continue;
      }
      JobId antecedent = newIds.get(prerequisite.antecedent());
      if (antecedent != null && active.containsKey(antecedent)) {
        dependencies.add(new Dependency(schemeOf(prerequisite), antecedent.decimal()));
      }
    }
    return dependencies;
  }

  private static String schemeOf(Prerequisite prerequisite) {
    return prerequisite.kind() == Prerequisite.Kind.AFTER_START ? "after" : "afterany";
  }

  private void ended(Job job) {
    Trace.Arrival arrival = active.remove(job.id());
    Timestamp start = job.entered(JobState.RUN);
    if (arrival == null || start == null) {
      skip("never started");
      return;
    }
    int cores = job.resources().coreCount();
    simulated.add(
        job.submitted(),
        job.submitted().until(start),
        start.until(requireNonNull(job.entered(JobState.CLEANUP))),
        cores);
    if (arrival.realWait() != null) {
      real.add(arrival.time(), arrival.realWait(), arrival.run().runTime(), cores);
    }
  }

  private void skip(String reason) {
    skipped.merge(reason, 1, Integer::sum);
  }

  private ObjectNode measures() {
    long cores = coresOf(config.inventory());
    ObjectNode json =
        Json.object().put("policy", config.scheduler().policy().name().toLowerCase(Locale.ROOT));
    json.put(
            "nodes",
            config.inventory().hosts().stream().filter(host -> !host.traits().excluded()).count())
        .put("cores", cores);
    json.setAll(simulated.toJson(cores));
    json.put("skipped", skipped.values().stream().mapToInt(Integer::intValue).sum());
    skipped.forEach(json.putObject("skipped_by_reason")::put);
    return real.jobs() == 0
        ? json
        : json.set("actual", real.toJson(trace.config() == null ? cores : coresOf(realNodes())));
  }

  /** What really happened is measured against the machine that it happened on. */
  private Inventory realNodes() {
    return trace.nodes() != null ? trace.nodes() : configFor(trace, null, null).inventory();
  }

  private static long coresOf(Inventory nodes) {
    return nodes.hosts().stream()
        .filter(host -> !host.traits().excluded())
        .mapToLong(host -> host.traits().cores().size())
        .sum();
  }
}
