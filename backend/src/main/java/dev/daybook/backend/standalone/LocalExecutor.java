package dev.daybook.backend.standalone;

import static java.util.Objects.requireNonNull;

import dev.daybook.backend.standalone.process.Launch;
import dev.daybook.backend.standalone.process.LocalProcesses;
import dev.daybook.backend.store.StoredSecrets;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.StateView;
import java.io.IOException;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** The engine's executor, on this host's processes. */
public final class LocalExecutor implements JobExecutor, AutoCloseable {
  private final StateDirectory dir;
  private final LocalProcesses processes;
  private final JobScripts scripts;
  private final Consumer<Report> reports;

  /** The scripts' files are removed with those of their job. */
  public LocalExecutor(
      StateDirectory dir, JobScripts scripts, Consumer<Report> reports, LongSupplier outputQuota)
      throws IOException {
    this.dir = dir;
    this.scripts = scripts;
    this.reports = reports;
    this.processes =
        new LocalProcesses(
            dir.spool(),
            "local://" + dir.socket(),
            new LocalProcesses.Listener() {
              @Override
              public void started(JobId id) {
                reports.accept(new Report.Started(id));
              }

              @Override
              public void exception(JobId id, String type, int severity, String note) {
                reports.accept(new Report.Failed(id, type, severity, note));
              }

              @Override
              public void used(JobId id, JobEvent.Measured usage) {
                reports.accept(new Report.Used(id, usage));
              }

              @Override
              public void ended(JobId id, OptionalInt waitStatus, Timestamp wallTime) {
                reports.accept(new Report.Ended(id, waitStatus, wallTime));
              }
            },
            outputQuota);
  }

  LocalProcesses processes() {
    return processes;
  }

  @Override
  public void start(Job job) {
    processes.start(
        job.id(),
        job.started() != null,
        () ->
            new Launch(
                job.id(),
                job.userid(),
                StoredSecrets.jobspecToRun(dir, job),
                job.datedResources()));
    if (job.isSuspended()) {
      // Found again after a restart: it must stay stopped, whatever signal its user sends.
      processes.suspend(job.id(), problem -> {});
    }
  }

  /** A suspended job has given up its cores, and so has nowhere to spend a grace time. */
  @Override
  public void terminate(Job job) {
    if (job.isSuspended()) {
      processes.kill(job.id());
    } else {
      processes.terminate(job.id());
    }
  }

  @Override
  public void confirm(Job job) {
    processes.confirm(job.id(), () -> reports.accept(new Report.StillThere(job.id())));
  }

  @Override
  public void suspend(Job job) {
    Timestamp actAt = requireNonNull(job.interruption().request()).actAt();
    processes.suspend(
        job.id(), problem -> reports.accept(new Report.Suspended(job.id(), actAt, problem)));
  }

  @Override
  public void resume(Job job) {
    processes.resume(job.id());
  }

  @Override
  public void signal(Job job, int signal) {
    processes.signal(job.id(), signal);
  }

  @Override
  public void forget(Job job) {
    processes.forget(job.id());
    scripts.forget(job);
  }

  /**
   * Removes the files of purged jobs, in case a crash lost their {@link #forget}. A job newer than
   * the state, as after a restore from a backup, may still be running, and is left alone.
   */
  public void forgetPurged(StateView state) throws IOException {
    Predicate<JobId> purged =
        id -> id.compareTo(state.lastId()) <= 0 && state.jobs().find(id) == null;
    processes.forgetAll(purged);
    scripts.forgetAll(purged);
  }

  /** Leaves the jobs running. */
  @Override
  public void close() {
    processes.close();
  }
}
