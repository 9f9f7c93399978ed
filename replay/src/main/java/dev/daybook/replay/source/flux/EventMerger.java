package dev.daybook.replay.source.flux;

import static java.util.Objects.requireNonNull;

import dev.daybook.replay.rebuild.Progress;
import dev.daybook.replay.source.flux.JobTranslation.Step;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEvent.Plain;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Occupancy;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.state.State;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Weaves the events of all jobs and nodes into records that apply, by applying them. */
final class EventMerger {
  /** How long a job may take to be stopped once its time is up. */
  private static final Duration GRACE = Duration.ofMinutes(1);

  private final Recording recording;
  private final State state = new State();
  private final PackedRecords records = new PackedRecords();
  private final JobSteps jobs;
  private final Map<JobId, Timestamp> lastHeard = new HashMap<>();

  private final Set<JobId> cutShort = new HashSet<>();

  private Timestamp lastRestart = Timestamp.EPOCH;

  /** The jobs have told of a restart, and the nodes may yet tell of the same one. */
  private boolean restarting;

  private EventMerger(Recording recording, Progress progress) {
    this.recording = recording;
    this.jobs = new JobSteps(recording, progress);
  }

  static PackedRecords of(Recording recording, Progress progress) {
    return new EventMerger(recording, progress).weave();
  }

  private PackedRecords weave() {
    for (ResourceTranslation.Step ofNodes : ResourceTranslation.of(recording, jobs.nextTime())) {
      takeJobStepsBefore(ofNodes.time());
      take(ofNodes);
    }
    takeJobStepsBefore(Timestamp.NEVER);
    return cutShort.isEmpty() ? records.seal() : withoutJobsCutShort();
  }

  private void takeJobStepsBefore(Timestamp time) {
    while (jobs.nextTime().isBefore(time)) {
      take(jobs.take());
    }
  }

  private PackedRecords withoutJobsCutShort() {
    PackedRecords kept = new PackedRecords();
    for (Transaction record : records.seal()) {
      record.entries().stream()
          .filter(this::isKept)
          .forEach(entry -> kept.add(record.time(), entry));
    }
    return kept.seal();
  }

  private boolean isKept(Entry entry) {
    return !(entry instanceof Entry.OfJob ofJob && cutShort.contains(ofJob.id()));
  }

  private void take(ResourceTranslation.Step step) {
    if (step.event().type() != ClusterEventType.RESTART) {
      post(step.time(), new Entry.OfCluster(step.event()));
    } else if (restarting) {
      restarting = false;
    } else {
      restart(step.time());
    }
  }

  private void take(Step step) {
    JobEvent event = step.event();
    switch (event.type()) {
      case FLUX_RESTART -> {
        if (!lastRestart.isAfter(requireNonNull(lastHeard.get(step.id())))) {
          restart(step.time());
          restarting = true;
        }
      }
      case ALLOC -> {
        restarting = false;
        makeRoom(step, ((JobEvent.Alloc) event).resources());
      }

      default -> {}
    }
    post(step.time(), new Entry.OfJob(step.id(), event));
    if (event.type() == JobEventType.CLEAN) {
      state.apply(step.time(), step.id(), Plain.PURGE);
      lastHeard.remove(step.id());
    } else {
      lastHeard.put(step.id(), step.time());
    }
  }

  /** The first start follows no outage. */
  private void restart(Timestamp time) {
    if (records.size() > 0) {
      post(time, new Entry.OfCluster(new ClusterEvent.Restart(state.time())));
    }
    lastRestart = time;
  }

  /** Flux can give out cores before it logs that they are free, but a state never shares one. */
  private void makeRoom(Step step, ResourceSet wanted) {
    boolean exclusive = state.job(step.id()).jobspec().request().exclusive();
    for (ResourceSet.Share share : wanted.shares()) {
      holders(share, exclusive).forEach(holder -> displace(holder, step));
    }
  }

  private List<Job> holders(ResourceSet.Share share, boolean exclusive) {
    Node node = state.resources().find(share.host());
    if (node == null
        || state.resources().hasRoomFor(new Occupancy(List.of(share), exclusive), any -> true)) {
      return List.of();
    }
    return node.jobs().stream()
        .map(state::job)
        .filter(holder -> exclusive || overlaps(holder, share))
        .toList();
  }

  private static boolean overlaps(Job holder, ResourceSet.Share share) {
    Occupancy held = requireNonNull(holder.occupancy());
    return held.exclusive()
        || held.shares().stream()
            .anyMatch(
                other ->
                    other.host().equals(share.host())
                        && (other.cores().intersects(share.cores())
                            || other.gpus().intersects(share.gpus())));
  }

  private void displace(Job holder, Step successor) {
    post(successor.time(), new Entry.OfJob(holder.id(), Plain.DISPLACE));
    Step last = jobs.lastOf(holder.id());
    // Fluxion reuses the cores of a job that runs past its limit, so that proves nothing.
    boolean overdue =
        holder.expiration().isBefore(successor.time())
            && recording.end.isBefore(successor.time().plus(GRACE));
    if (holder.state() == JobState.RUN && last.time().isBefore(successor.time()) && !overdue) {
      cutShort.add(holder.id());
      recording.leaveOut(
          holder.id(),
          last.line().place(),
          "its eventlog is cut short: it ends in RUN, yet its cores went to job " + successor.id());
    }
  }

  private void post(Timestamp time, Entry entry) {
    state.apply(new Transaction(time, List.of(entry)));
    records.add(time, entry);
  }
}
