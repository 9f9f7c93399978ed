package dev.daybook.replay.simulate;

import static java.util.Objects.requireNonNull;

import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.rebuild.Origin;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.UnknownFact;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.format.WaitStatus;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobSize;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Simulation;
import dev.daybook.statemachine.jobspec.Submission;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The jobs that a history saw from start to end, as a workload. Node and queue events stay out. */
final class HistoryTrace implements Observer {
  /** A run time of zero would mean for ever. */
  private static final Duration SHORTEST_RUN = Duration.ofNanos(1000);

  private final JobShapes shapes = new JobShapes();
  private final List<Trace.Arrival> arrivals = new ArrayList<>();
  private final Map<String, Integer> skipped = new TreeMap<>();
  private final Map<String, Long> userids = new HashMap<>();

  private HistoryTrace() {}

  static Trace read(History source) throws IOException {
    HistoryTrace trace = new HistoryTrace();
    InferredMachine inferred = new InferredMachine();
    boolean knowsNodes = source.origin().knowsNodeSizes();
    State end =
        source.read(
            Until.time(Timestamp.EPOCH),
            Until.END,
            knowsNodes ? trace : Observer.both(trace, inferred));
    end.jobs().stream()
        .filter(job -> job.state() != JobState.INACTIVE)
        .forEach(job -> trace.skip("has not ended"));
    if (trace.arrivals.isEmpty()) {
      throw new IOException("no job has run to its end, so there is nothing to simulate");
    }
    trace.arrivals.sort(Comparator.comparing(Trace.Arrival::time).thenComparing(Trace.Arrival::id));
    return knowsNodes
        ? new Trace(
            trace.arrivals,
            trace.skipped,
            Json.parse(end.configuration().json()),
            end.resources().inventory(),
            source.origin().kind() == Origin.Kind.JOURNAL
                ? Trace.Machine.JOURNALED
                : Trace.Machine.STATED,
            Map.of())
        : new Trace(
            trace.arrivals,
            trace.skipped,
            inferred.config(),
            inferred.nodes(),
            Trace.Machine.INFERRED,
            trace.userids);
  }

  @Override
  public void begin(State state) {
    state.jobs().stream().filter(job -> job.state() == JobState.INACTIVE).forEach(this::add);
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (event.type() == JobEventType.CLEAN) {
      add(after);
    }
  }

  private void skip(String reason) {
    skipped.merge(reason, 1, Integer::sum);
  }

  private void add(Job job) {
    if (!job.wasAllocated()) {
      skip("never ran");
      return;
    }
    try {
      arrivals.add(job.imported() == null ? arrival(job) : arrival(job, job.imported()));
    } catch (FormatException noJobspecFits) {
      skip("no size");
    }
  }

  private Trace.Arrival arrival(Job job) {
    Timestamp start = requireNonNull(job.entered(JobState.RUN));
    Timestamp end = Timestamp.min(requireNonNull(job.entered(JobState.CLEANUP)), job.expiration());
    List<Prerequisite> prerequisites =
        job.eventlog().stream()
            .flatMap(
                logged ->
                    logged.event() instanceof JobEvent.DependencyAdd added
                        ? Prerequisite.parse(added.description()).stream()
                        : Stream.empty())
            .toList();
    Jobspec jobspec = job.jobspec();
    try {
      Submission.parse(Json.parse(jobspec.document()));
    } catch (FormatException onlyFluxTakesIt) {
      jobspec = byTotals(job, Fsd.seconds(jobspec.duration()));
    }
    return new Trace.Arrival(
        job.id(),
        job.submitted(),
        job.userid(),
        job.urgency(),
        jobspec,
        run(job, start.until(end)),
        job.submit().jobName(),
        prerequisites,
        job.submitted().until(start));
  }

  /** A log does not say what a job waited for until it was eligible, so it arrives then. */
  private Trace.Arrival arrival(Job job, JobEvent.Imported logged) {
    Timestamp eligible = requireNonNull(job.entered(JobState.SCHED));
    Timestamp start = requireNonNull(job.entered(JobState.RUN));
    double ran =
        Fsd.seconds(start.until(requireNonNull(job.entered(JobState.CLEANUP))))
            * logged.computingShare();
    double limit =
        job.lacks(UnknownFact.TIME_LIMIT)
            ? Math.max(1, Math.ceil(ran))
            : Fsd.seconds(job.jobspec().duration());
    userids.put(logged.user(), job.userid());
    return new Trace.Arrival(
        job.id(),
        eligible,
        job.userid(),
        job.urgency(),
        byTotals(job, limit),
        run(job, Fsd.ofSeconds(limit > 0 ? Math.min(ran, limit) : ran)),
        logged.sourceId(),
        List.of(),
        job.lacks(UnknownFact.WAIT) ? null : eligible.until(start));
  }

  private Jobspec byTotals(Job job, double limit) {
    JobSize size = JobSize.of(job);
    return shapes.of(
        job.grantedResources().shares().size(),
        size.cores(),
        size.gpus(),
        limit,
        job.jobspec().queue(),
        job.jobspec().bank());
  }

  private static Simulation run(Job job, Duration time) {
    return new Simulation(
        time.compareTo(SHORTEST_RUN) < 0 ? SHORTEST_RUN : time,
        job.result() == JobResult.COMPLETED ? 0 : WaitStatus.FAILED);
  }
}
