package dev.daybook.backend.attached;

import static java.util.Objects.requireNonNullElse;

import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.jobquery.TaskData;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.StateView;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Adds up what a job's shells report through the shipped plugin. The sum is journaled only once
 * every shell has given its last figures, so it is never a part that passes for the whole.
 */
final class ShellUsage implements TaskData {
  /** Far above any node's, and low enough for a cluster's sum not to overflow. */
  private static final long MAX_FIGURE = 1L << 47;

  private static final int FIRST_SWEEP = 64;

  /** One job's reports. Changed on the engine's thread alone. */
  private static final class Reports {
    final Map<Long, JobEvent.Measured> byShell = new HashMap<>();
    final Set<Long> ended = new HashSet<>();
    volatile JobEvent.Measured sum = new JobEvent.Measured(Duration.ZERO, 0);

    void add(long shell, JobEvent.Measured now) {
      JobEvent.Measured before =
          requireNonNullElse(byShell.put(shell, now), new JobEvent.Measured(Duration.ZERO, 0));
      JobEvent.Measured all = sum;
      sum =
          new JobEvent.Measured(
              all.cpuTime().plus(now.cpuTime()).minus(before.cpuTime()),
              all.maxRssBytes() + now.maxRssBytes() - before.maxRssBytes());
    }
  }

  private final Map<JobId, Reports> running = new ConcurrentHashMap<>();
  private int nextSweep = FIRST_SWEEP;

  void addTo(Router router, Services services) {
    router.openToGuests().add("daybook.shell-usage", call -> take(call, services));
  }

  private void take(Call call, Services services) {
    Fields request = call.fields();
    JobId id = JobId.fromJson(request, "id");
    var usage =
        new JobEvent.Measured(
            Duration.of(request.integer("cpu_micros", 0, Long.MAX_VALUE >> 16), ChronoUnit.MICROS),
            request.integer("max_rss_bytes", 0, MAX_FIGURE));
    call.acknowledge(
        services
            .read(
                state -> {
                  Job job = services.findFor(call.caller(), state, id);
                  call.caller().requireAccess(job);
                  if (!job.holdsResources()) {
                    throw Rejection.invalid("job is not running");
                  }
                  int shells = job.grantedResources().shares().size();
                  long shell = request.integer("shell", 0, shells - 1);
                  sweep(state);
                  Reports reports = running.computeIfAbsent(id, unused -> new Reports());
                  reports.add(shell, usage);
                  boolean isWhole =
                      request.bool("last", false)
                          && reports.ended.add(shell)
                          && reports.ended.size() == shells;
                  return Optional.of(reports.sum).filter(sum -> isWhole);
                })
            .thenAccept(
                whole ->
                    whole.ifPresent(sum -> services.engine().report(new Report.Used(id, sum)))));
  }

  private void sweep(StateView state) {
    if (running.size() >= nextSweep) {
      running
          .keySet()
          .removeIf(
              id ->
                  Optional.ofNullable(state.jobs().find(id)).filter(Job::holdsResources).isEmpty());
      nextSweep = FIRST_SWEEP + 2 * running.size();
    }
  }

  @Override
  public Optional<JobEvent.Measured> usageSoFar(JobId id) {
    return Optional.ofNullable(running.get(id)).map(reports -> reports.sum);
  }
}
