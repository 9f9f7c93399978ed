package dev.daybook.backend.engine;

import dev.daybook.backend.process.Launch;
import dev.daybook.backend.process.LocalProcesses;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** The engine's executor, on this host's processes. */
public final class LocalExecutor implements JobExecutor, AutoCloseable {
  private final StateDirectory dir;
  private final LocalProcesses processes;

  public LocalExecutor(StateDirectory dir, Consumer<Report> reports) throws IOException {
    this.dir = dir;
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
              public void exception(JobId id, String type, String note) {
                reports.accept(new Report.Failed(id, type, note));
              }

              @Override
              public void ended(JobId id, OptionalInt waitStatus) {
                reports.accept(new Report.Ended(id, waitStatus));
              }
            });
  }

  @Override
  public void start(Job job) {
    processes.start(
        job.id(),
        job.started() != null,
        () ->
            new Launch(job.id(), job.userid(), JournalLog.wholeJobspec(dir, job), job.resources()));
  }

  @Override
  public void terminate(Job job) {
    processes.terminate(job.id());
  }

  @Override
  public void signal(Job job, int signal) {
    processes.signal(job.id(), signal);
  }

  @Override
  public void forget(Job job) {
    processes.forget(job.id());
  }

  /** Leaves the jobs running. */
  @Override
  public void close() {
    processes.close();
  }
}
