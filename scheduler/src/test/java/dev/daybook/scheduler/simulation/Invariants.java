package dev.daybook.scheduler.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.scheduler.fake.FakeExecutor;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Phase;
import dev.daybook.statemachine.query.JobAttributes;
import dev.daybook.statemachine.query.ResourceReport;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.state.Housekeeping;
import dev.daybook.statemachine.state.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What must hold of a state at every instant, worked out without the engine's own accounts. */
final class Invariants {
  private Invariants() {}

  static void checkResources(State state, FakeExecutor executor) {
    Map<String, ResourceSet.Share> used = new HashMap<>();
    for (Job job : state.jobs()) {
      boolean onHold = job.hold() != null && job.hold().victims().isEmpty();
      if (job.holdsResources() || onHold) {
        for (ResourceSet.Share share :
            (onHold ? job.hold().resources() : job.resources()).shares()) {
          used.merge(
              share.host(),
              job.isSuspended() ? keptWhileSuspended(job, share) : share,
              Invariants::add);
        }
      }
    }
    for (Housekeeping housekeeping : state.housekeeping().values()) {
      housekeeping
          .occupancy()
          .shares()
          .forEach(share -> used.merge(share.host(), share, Invariants::add));
    }
    for (Node node : state.resources().nodes()) {
      ResourceSet.Share share = used.get(node.name());
      require(
          node.usedCores().equals(share == null ? IdSet.EMPTY : share.cores()),
          "the graph's account of a node is wrong",
          node);
      require(
          share == null || share.memoryBytes() <= node.total().memoryBytes(),
          "memory is allocated twice",
          node);
    }
    for (JobId id : executor.running()) {
      require(
          state.jobs().find(id) != null && state.job(id).holdsResources(),
          "a process runs without resources",
          id);
      require(
          executor.isStopped(id) || !state.job(id).isSuspended(),
          "a job runs on cores that it has given up",
          id);
    }
  }

  private static ResourceSet.Share keptWhileSuspended(Job job, ResourceSet.Share share) {
    return new ResourceSet.Share(
        share.rank(),
        share.host(),
        IdSet.EMPTY,
        share.gpus(),
        job.interruption().swapped() ? 0 : share.memoryBytes());
  }

  private static ResourceSet.Share add(ResourceSet.Share one, ResourceSet.Share other) {
    require(
        !one.cores().intersects(other.cores()) && !one.gpus().intersects(other.gpus()),
        "a core or GPU is allocated twice",
        one.host());
    return new ResourceSet.Share(
        one.rank(),
        one.host(),
        one.cores().union(other.cores()),
        one.gpus().union(other.gpus()),
        one.memoryBytes() + other.memoryBytes());
  }

  /** Checked on the state just before a record's entry is applied to it. */
  static void checkEntry(State before, Entry entry) {
    if (!(entry instanceof Entry.OfJob ofJob)) {
      return;
    }
    JobId id = ofJob.id();
    switch (ofJob.event().type()) {
      case SUBMIT -> require(id.compareTo(before.lastId()) > 0, "an id was used again", id);
      case START -> {
        require(before.job(id).started() == null, "a job started twice", id);
        require(before.job(id).prolog() != Phase.RUNNING, "a job started during its prolog", id);
      }
      case FREE ->
          require(
              before.job(id).epilog() != Phase.RUNNING, "a job was freed during its epilog", id);
      case ALLOC -> {
        Job job = before.job(id);
        require(
            !job.isHeld() && before.queue(job.queue()).isStarted(),
            "a job was let through a hold or a stopped queue",
            id);
        for (ResourceSet.Share share : ((JobEvent.Alloc) ofJob.event()).resources().shares()) {
          require(
              before.resources().find(share.host()).state() == NodeState.UP,
              "a job was given a node that is not up",
              id);
        }
      }
      default -> {}
    }
  }

  /** Everything that a client could see of a state. */
  static List<JsonNode> describe(State state) {
    JobAttributes attributes = new JobAttributes(List.of("all", "R", "suspended"));
    List<JsonNode> all = new ArrayList<>(List.of(new ResourceReport(state).toJson()));
    state.configuration().queues().forEach(queue -> all.add(state.queue(queue).toJson()));
    for (Job job : state.jobs()) {
      all.add(attributes.describe(job));
      job.datedEventlog().forEach(logged -> all.add(logged.toJson()));
    }
    return all;
  }

  static void require(boolean holds, String otherwise, Object culprit) {
    if (!holds) {
      throw new AssertionError(otherwise + ": " + culprit);
    }
  }
}
