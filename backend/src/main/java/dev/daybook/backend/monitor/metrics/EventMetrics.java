package dev.daybook.backend.monitor.metrics;

import static java.util.Objects.requireNonNull;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.PreemptMode;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobState;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Timer;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Counts and times what events say. The daemon and the journal's exporter feed it the same ones.
 */
final class EventMetrics {
  /** Users may raise exceptions of any type, so all but these count as "other". */
  private static final List<String> EXCEPTION_TYPES =
      List.of(
          "alloc",
          "cancel",
          "dependency",
          "exec",
          "node-failure",
          "preempt",
          "prolog",
          "suspend",
          "timeout",
          "other");

  private final Counter submitted;
  private final Counter refusals;
  private final Timer hookLatency;
  private final Map<JobResult, Counter> results = new EnumMap<>(JobResult.class);
  private final Map<PreemptMode, Counter> preemptions = new EnumMap<>(PreemptMode.class);
  private final Map<String, Counter> exceptions = new HashMap<>();
  private final Map<JobState, Timer> timeIn = new EnumMap<>(JobState.class);

  /** Every series is there from the start, so that a rate over it never misses its first event. */
  EventMetrics(Meters meters) {
    submitted = counter(meters, "jobs.submitted", "Jobs taken in");
    refusals = counter(meters, "hook.refusals", "Holds that the run hook refused");
    hookLatency =
        meters.histogram("hook.latency", "From a hold to the run hook's answer", Meters.BRIEF);
    for (JobResult result : JobResult.values()) {
      results.put(
          result,
          counter(meters, "job.results", "Jobs that became inactive", "result", label(result)));
    }
    for (PreemptMode mode : PreemptMode.values()) {
      preemptions.put(
          mode,
          counter(meters, "preemptions", "Jobs told to give way to another", "mode", mode.label()));
    }
    EXCEPTION_TYPES.forEach(
        type ->
            exceptions.put(
                type,
                counter(meters, "job.exceptions", "Exceptions of any severity", "type", type)));
    Arrays.stream(JobState.values())
        .filter(JobState::isActive)
        .forEach(
            state ->
                timeIn.put(
                    state,
                    meters.histogram(
                        "job.state",
                        "Time that jobs spent in a state",
                        Meters.LONG,
                        "state",
                        label(state))));
  }

  void onJob(Timestamp now, Job before, Job after, JobEvent event) {
    // A restart takes a job back to PRIORITY, which neither ends its time in SCHED nor begins
    // another.
    if (before.state().isActive() && before.entered(after.state()) == null) {
      requireNonNull(timeIn.get(before.state()))
          .record(requireNonNull(before.entered(before.state())).until(now));
    }
    switch (event.type()) {
      case SUBMIT -> submitted.increment();
      case CLEAN -> requireNonNull(results.get(after.result())).increment();
      case EXCEPTION ->
          requireNonNull(
                  exceptions.getOrDefault(
                      ((JobEvent.Raised) event).exceptionType(), exceptions.get("other")))
              .increment();
      case PREEMPT -> {
        var preempt = (JobEvent.Preempt) event;
        requireNonNull(preemptions.get(preempt.mode())).increment(preempt.by() == null ? 0 : 1);
      }
      case ALLOC, DISPATCH_REJECT -> answered(now, before, event);
      default -> {}
    }
  }

  /** A preemptor's hold also waits for its victims, so its time says nothing of the hook. */
  private void answered(Timestamp now, Job before, JobEvent event) {
    JobEvent.Dispatch hold = before.hold();
    if (hold != null && hold.victims().isEmpty()) {
      hookLatency.record(hold.resources().start().until(now));
    }
    if (event instanceof JobEvent.DispatchReject reject && reject.retryAt().isAfter(now)) {
      refusals.increment();
    }
  }

  private static Counter counter(Meters meters, String name, String help, String... tags) {
    return Counter.builder(name).description(help).tags(tags).register(meters.registry());
  }

  static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
