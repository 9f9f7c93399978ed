package dev.daybook.backend.standalone;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.rpc.jobquery.JobLog;
import dev.daybook.backend.standalone.process.ExecEventlog;
import dev.daybook.backend.standalone.process.JobOutput;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The eventlogs that are derived from a job's files in the spool. */
record SpoolLogs(Path spool) implements JobLog.GuestLogs {
  @Override
  public Optional<JobLog> open(JobId id, String path) {
    return switch (path) {
      case "guest.exec.eventlog" -> Optional.of(new Exec(spool));
      case "guest.output" -> Optional.of(new Output(JobOutput.open(spool, id)));
      default -> Optional.empty();
    };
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
          ExecEventlog.entries(spool, job.id()).stream().skip(given).toList();
      given += entries.size();
      return entries;
    }

    @Override
    public boolean isInSpool() {
      return true;
    }
  }

  private record Output(JobOutput output) implements JobLog {
    private static final int PIECE_BYTES = 64 * 1024;

    @Override
    public List<ObjectNode> more(Job job) throws IOException {
      return output.read(PIECE_BYTES);
    }

    @Override
    public boolean isInSpool() {
      return true;
    }
  }
}
