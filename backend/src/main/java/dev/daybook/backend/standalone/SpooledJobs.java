package dev.daybook.backend.standalone;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.rpc.jobquery.JobLog;
import dev.daybook.backend.rpc.jobquery.TaskData;
import dev.daybook.backend.standalone.process.ExecEventlog;
import dev.daybook.backend.standalone.process.JobOutput;
import dev.daybook.backend.standalone.process.LocalProcesses;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** What the spool says of jobs: their exec eventlogs, their output and their usage. */
record SpooledJobs(Path spool, LocalProcesses processes) implements TaskData {
  private static final int PIECE_BYTES = 64 * 1024;

  @Override
  public Optional<JobLog> open(JobId id, String path) {
    return switch (path) {
      case "guest.exec.eventlog" -> Optional.of(new Exec(spool));
      case "guest.output" -> Optional.of(new Output(spool, JobOutput.open(spool, id)));
      default -> Optional.empty();
    };
  }

  @Override
  public Optional<JobEvent.Measured> usageSoFar(JobId id) {
    try {
      return processes.usage(id);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether a job ran somewhere else: a backup has no spool. */
  private static boolean isMissing(Path spool, Job job) {
    return job.state() == JobState.INACTIVE
        && job.started() != null
        && job.jobspec().simulation() == null
        && !ExecEventlog.hasStarted(spool, job.id());
  }

  private static ObjectNode entry(Job job, String name, ObjectNode context) {
    return Json.object()
        .put("timestamp", job.dated(requireNonNull(job.started())).seconds())
        .put("name", name)
        .set("context", context);
  }

  private static final class Exec implements JobLog {
    private final Path spool;
    private int given;

    Exec(Path spool) {
      this.spool = spool;
    }

    @Override
    public List<ObjectNode> more(Job job) throws IOException {
      List<ObjectNode> entries =
          (isMissing(spool, job) ? leadingToOutput(job) : ExecEventlog.entries(spool, job.id()))
              .stream().skip(given).toList();
      given += entries.size();
      return entries;
    }

    /**
     * Flux's client reads a job's output, and so learns that it is gone, only after {@code
     * shell.init}.
     */
    private static List<ObjectNode> leadingToOutput(Job job) {
      ObjectNode shell =
          Json.object()
              .put("service", job.userid() + "-shell-" + job.id().f58Plain())
              .put("leader-rank", 0)
              .put("size", 1);
      return List.of(
          entry(job, "init", Json.object()),
          entry(job, "shell.init", shell),
          entry(job, "done", Json.object()));
    }

    @Override
    public boolean isInSpool() {
      return true;
    }
  }

  private static final class Output implements JobLog {
    private final Path spool;
    private final JobOutput output;
    private boolean hasTold;

    Output(Path spool, JobOutput output) {
      this.spool = spool;
      this.output = output;
    }

    @Override
    public List<ObjectNode> more(Job job) throws IOException {
      if (!isMissing(spool, job)) {
        return output.read(PIECE_BYTES);
      }
      boolean isNews = !hasTold;
      hasTold = true;
      return !isNews
          ? List.of()
          : List.of(
              entry(job, "header", JobOutput.header(0)),
              entry(
                  job,
                  "log",
                  JobOutput.warning(
                      "the job's output is gone: this state was restored from a backup, or its spool was removed")));
    }

    @Override
    public boolean isInSpool() {
      return true;
    }
  }
}
