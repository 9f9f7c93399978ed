package dev.daybook.replay.source.flux;

import static java.util.Objects.requireNonNull;

import dev.daybook.replay.rebuild.Progress;
import dev.daybook.replay.source.flux.JobTranslation.Step;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEvent.Plain;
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
import java.util.ArrayList;
import java.util.Comparator;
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
  private final List<Transaction> records = new ArrayList<>();
  private final Map<JobId, Step> lastSteps = new HashMap<>();
  private final Map<JobId, Timestamp> lastHeard = new HashMap<>();

  private final Set<JobId> cutShort = new HashSet<>();
  private Timestamp end = Timestamp.EPOCH;
  private Timestamp lastRestart = Timestamp.EPOCH;

  /** The jobs have told of a restart, and the nodes may yet tell of the same one. */
  private boolean restarting;

  private EventMerger(Recording recording) {
    this.recording = recording;
  }

  static List<Transaction> of(Recording recording, Progress progress) {
    return new EventMerger(recording).weave(progress);
  }

  private List<Transaction> weave(Progress progress) {
    List<Step> jobs = jobSteps();
    List<ResourceTranslation.Step> nodes =
        ResourceTranslation.of(recording, jobs.isEmpty() ? Timestamp.NEVER : jobs.get(0).time());
    end = jobs.isEmpty() ? end : jobs.get(jobs.size() - 1).time();
    int next = 0;
    long done = 0;
    for (Step step : jobs) {
      while (next < nodes.size() && !nodes.get(next).time().isAfter(step.time())) {
        take(nodes.get(next++));
      }
      take(step);
      progress.reached(++done, jobs.size());
    }
    nodes.subList(next, nodes.size()).forEach(this::take);
    return records.stream()
        .map(
            record ->
                new Transaction(
                    record.time(), record.entries().stream().filter(this::isKept).toList()))
        .filter(record -> !record.entries().isEmpty())
        .toList();
  }

  private List<Step> jobSteps() {
    recording.nameTheNameless();
    List<Step> all = new ArrayList<>();
    recording.jobs.forEach(
        (id, job) -> {
          if (!job.log.isEmpty()) {
            all.addAll(JobTranslation.of(id, job, recording));
          }
        });
    all.forEach(step -> lastSteps.put(step.id(), step));
    all.sort(Comparator.comparing(Step::time)); // It is stable, so each job keeps its order.
    return all;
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
    lastHeard.put(step.id(), step.time());
  }

  /** The first start follows no outage. */
  private void restart(Timestamp time) {
    if (!records.isEmpty()) {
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
    Step last = requireNonNull(lastSteps.get(holder.id()));
    // Fluxion reuses the cores of a job that runs past its limit, so that proves nothing.
    boolean overdue =
        holder.expiration().isBefore(successor.time())
            && end.isBefore(successor.time().plus(GRACE));
    if (holder.state() == JobState.RUN && last.time().isBefore(successor.time()) && !overdue) {
      cutShort.add(holder.id());
      recording.leaveOut(
          holder.id(),
          last.line().place(),
          "its eventlog is cut short: it ends in RUN, yet its cores went to job " + successor.id());
    }
  }

  /** Applies an entry and records it. Entries of one instant share a record. */
  private void post(Timestamp time, Entry entry) {
    state.apply(new Transaction(time, List.of(entry)));
    if (records.isEmpty() || !records.get(records.size() - 1).time().equals(time)) {
      records.add(new Transaction(time, new ArrayList<>(1)));
    }
    records.get(records.size() - 1).entries().add(entry);
  }
}
