package dev.daybook.replay.web;

import dev.daybook.replay.rebuild.Histories;
import dev.daybook.replay.rebuild.History;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A history written by hand. Times are seconds after midnight. */
final class Story {
  private static final Timestamp MIDNIGHT = Timestamp.ofSeconds(1_800_057_600);
  private static final Jobspec JOBSPEC =
      Submission.parse(
              Json.parse(
                  """
                  {"version": 1,
                   "resources": [{"type": "slot", "count": 1, "label": "task",
                                  "with": [{"type": "core", "count": 4}]}],
                   "tasks": [{"command": ["app"], "slot": "task", "count": {"per_slot": 1}}],
                   "attributes": {"system": {"duration": 0, "environment": {"TOKEN": "hunter2"}}}}
                  """))
          .jobspec();
  private static final IdSet CORES = IdSet.range(0, 3);

  private final List<Transaction> records = new ArrayList<>();
  private Timestamp now = MIDNIGHT;

  static Timestamp time(int seconds) {
    return MIDNIGHT.plus(Duration.ofSeconds(seconds));
  }

  Story at(int seconds) {
    now = time(seconds);
    return this;
  }

  /** Nodes n0 and n1, of four cores each. */
  Story twoNodes() {
    var traits = new Inventory.Traits(CORES, IdSet.EMPTY, IdSet.EMPTY, 0, "", List.of(), false);
    var hosts = List.of(new Inventory.Host(0, "n0", traits), new Inventory.Host(1, "n1", traits));
    return cluster(new ClusterEvent.ResourceDefine(new Inventory(hosts)));
  }

  Story node(ClusterEventType change, int rank, String reason) {
    return cluster(new ClusterEvent.NodeChange(change, IdSet.of(rank), "n" + rank, reason, 0, 0));
  }

  Story restart(int downSince) {
    return cluster(new ClusterEvent.Restart(time(downSince), Duration.ZERO));
  }

  Story submit(long id, String name) {
    return job(
        id,
        submission(name),
        JobEvent.Plain.VALIDATE,
        JobEvent.Plain.DEPEND,
        new JobEvent.Priority(16));
  }

  Story submitAfter(long id, long antecedent) {
    return job(
        id,
        submission("step"),
        JobEvent.Plain.VALIDATE,
        new JobEvent.DependencyAdd(dependency(antecedent)));
  }

  Story failAfter(long id, long antecedent) {
    return job(
        id,
        fatal("dependency", "dependency " + dependency(antecedent) + " can never be satisfied"),
        JobEvent.Plain.CLEAN);
  }

  Story updateEnvironment(long id) {
    return job(
        id,
        new JobEvent.Other(
            "jobspec-update.context",
            "{\"attributes.system\":{\"environment\":{\"TOKEN\":\"hunter2\"}}}"),
        new JobEvent.JobspecUpdate(
            "{\"attributes.system.environment.TOKEN\":\"hunter2\"}", JOBSPEC),
        new JobEvent.Priority(16));
  }

  Story start(long id, int... ranks) {
    List<ResourceSet.Share> shares =
        Arrays.stream(ranks)
            .mapToObj(rank -> new ResourceSet.Share(rank, "n" + rank, CORES, IdSet.EMPTY, 0))
            .toList();
    ResourceSet granted = new ResourceSet(shares, 1, Map.of(), now, Timestamp.NEVER);
    return job(id, new JobEvent.Alloc(granted), JobEvent.Plain.START);
  }

  Story finish(long id, int status) {
    return job(
        id,
        new JobEvent.Finish(status),
        JobEvent.Release.ALL,
        JobEvent.Plain.FREE,
        JobEvent.Plain.CLEAN);
  }

  Story loseNode(long id) {
    return job(id, fatal("node-failure", "a node was lost")).finish(id, 9);
  }

  Story purge(long id) {
    return job(id, JobEvent.Plain.PURGE);
  }

  History history() {
    return Histories.of(records);
  }

  private static JobEvent submission(String name) {
    return new JobEvent.Submit(0, 16, 0, JOBSPEC, name, -1, null);
  }

  private static JobEvent fatal(String type, String note) {
    return new JobEvent.Raised(type, JobEvent.Raised.FATAL, note, 0, JobEvent.Raised.NO_STATUS);
  }

  private static String dependency(long antecedent) {
    return "after-success=" + new JobId(antecedent);
  }

  private Story job(long id, JobEvent... events) {
    records.add(
        new Transaction(
            now,
            Stream.of(events).<Entry>map(event -> new Entry.OfJob(new JobId(id), event)).toList()));
    return this;
  }

  private Story cluster(ClusterEvent event) {
    records.add(new Transaction(now, List.of(new Entry.OfCluster(event))));
    return this;
  }
}
