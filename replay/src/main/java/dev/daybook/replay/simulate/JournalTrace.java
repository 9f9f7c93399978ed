package dev.daybook.replay.simulate;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.format.WaitStatus;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The jobs that a journal saw from start to end, as a workload. Node and queue events stay out. */
public final class JournalTrace {
  private JournalTrace() {}

  public static Trace read(History source) throws IOException {
    History.Scene history = source.at(Until.END);
    List<Trace.Arrival> arrivals = new ArrayList<>();
    Map<String, Integer> skipped = new TreeMap<>();
    for (Job job : history.select(any -> true)) {
      if (job.state() == JobState.INACTIVE && job.wasAllocated()) {
        arrivals.add(arrival(job));
      } else {
        skipped.merge(
            job.state() == JobState.INACTIVE ? "never ran" : "has not ended", 1, Integer::sum);
      }
    }
    if (arrivals.isEmpty()) {
      throw new IOException("no job has run to its end, so there is nothing to simulate");
    }
    State state = history.state();

    return new Trace(
        arrivals,
        skipped,
        Json.parse(state.configuration().json()),
        state.configuration().queues().isEmpty() ? null : state.resources().inventory());
  }

  private static Trace.Arrival arrival(Job job) {
    Timestamp start = requireNonNull(job.entered(JobState.RUN));
    Timestamp end = Timestamp.min(requireNonNull(job.entered(JobState.CLEANUP)), job.expiration());
    ObjectNode run = Json.object();
    // A run time of zero would mean for ever.
    run.putObject("attributes.system.exec.test")
        .put("run_duration", Math.max(1e-6, Fsd.seconds(start.until(end))))
        .put("wait_status", job.result() == JobResult.COMPLETED ? 0 : WaitStatus.FAILED);
    List<Prerequisite> prerequisites =
        job.eventlog().stream()
            .flatMap(
                logged ->
                    logged.event() instanceof JobEvent.DependencyAdd added
                        ? Prerequisite.parse(added.description()).stream()
                        : Stream.empty())
            .toList();
    return new Trace.Arrival(
        job.id(),
        job.submitted(),
        job.userid(),
        job.urgency(),
        job.jobspec().updated(run),
        job.submit().jobName(),
        prerequisites,
        job.submitted().until(start));
  }
}
