package dev.daybook.scheduler.fake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;

/** Processes that outlive the engine, and end when a test says so. It keeps the port's contract. */
public final class FakeExecutor implements JobExecutor {
  private static final int KILLED = (128 + 15) << 8;

  private final Set<JobId> running = new TreeSet<>();
  private final Map<JobId, Report.Ended> ended = new HashMap<>();
  private final Set<JobId> launched = new HashSet<>();
  private final List<Report> outbox = new ArrayList<>();
  private final List<JobId> forgotten = new ArrayList<>();
  private final Set<JobId> stopped = new HashSet<>();
  private final Set<JobId> unkillable = new HashSet<>();
  private final List<String> signals = new ArrayList<>();

  @Override
  public void start(Job job) {
    JobId id = job.id();
    if (!ended.containsKey(id) && launched.add(id)) {
      running.add(id);
    }
    if (launched.contains(id)) {
      outbox.add(new Report.Started(id));
    }
    if (ended.containsKey(id)) {
      outbox.add(ended.get(id));
    }
  }

  @Override
  public void terminate(Job job) {
    if (unkillable.contains(job.id())) {
      return;
    }
    OptionalInt status = running.remove(job.id()) ? OptionalInt.of(KILLED) : OptionalInt.empty();
    outbox.add(ended.computeIfAbsent(job.id(), id -> new Report.Ended(id, status)));
  }

  @Override
  public void confirm(Job job) {
    outbox.add(new Report.StillThere(job.id()));
  }

  @Override
  public void signal(Job job, int signal) {
    signals.add(job.id() + ":" + signal);
  }

  @Override
  public void suspend(Job job) {
    if (running.contains(job.id()) && !unkillable.contains(job.id())) {
      stopped.add(job.id());
      outbox.add(new Report.Suspended(job.id(), job.interruption().request().actAt(), ""));
    }
  }

  @Override
  public void resume(Job job) {
    stopped.remove(job.id());
  }

  public boolean isStopped(JobId id) {
    return stopped.contains(id);
  }

  @Override
  public void forget(Job job) {
    forgotten.add(job.id());
  }

  public List<JobId> forgotten() {
    return forgotten;
  }

  public void ignoreSignals(JobId id) {
    unkillable.add(id);
  }

  public void exit(JobId id, int code) {
    exit(id, code, Timestamp.NEVER);
  }

  public void exit(JobId id, int code, Timestamp wallTime) {
    assertThat(running.remove(id)).as("%s was running", id).isTrue();
    ended.put(id, new Report.Ended(id, OptionalInt.of(code << 8), wallTime));
    outbox.add(ended.get(id));
  }

  public List<JobId> running() {
    return List.copyOf(running);
  }

  public boolean hasLaunched(JobId id) {
    return launched.contains(id);
  }

  public List<String> signals() {
    return signals;
  }

  /** The reports not yet delivered, oldest first. A crash empties it. */
  public List<Report> outbox() {
    return outbox;
  }
}
