package dev.daybook.backend.jobquery;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.process.ExecEventlog;
import dev.daybook.backend.process.JobOutput;
import dev.daybook.backend.protocol.Errno;
import dev.daybook.backend.server.RpcException;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** One of a job's eventlogs, read a piece at a time. */
interface JobLog {
  /** The entries that follow those already given, or some of them. Empty if there are none yet. */
  List<ObjectNode> more(Job job) throws IOException;

  /** Whether it grows without the job changing, and so has to be polled. */
  boolean isInSpool();

  static JobLog open(Path spool, JobId id, String path) {
    return switch (path) {
      case "eventlog" -> new Main();
      case "guest.exec.eventlog" -> new Exec(spool);
      case "guest.output" -> new Output(JobOutput.open(spool, id));
      default ->
          throw new RpcException(Errno.ENOENT, FormatException.quote(path) + ": key not found");
    };
  }

  final class Main implements JobLog {
    /** Thousands of watches may each hold a piece. */
    private static final int PIECE_ENTRIES = 32;

    private int given;

    @Override
    public List<ObjectNode> more(Job job) {
      List<ObjectNode> entries =
          job.datedEventlog().stream()
              .skip(given)
              .limit(PIECE_ENTRIES)
              .map(Job.Logged::toJson)
              .toList();
      given += entries.size();
      return entries;
    }

    @Override
    public boolean isInSpool() {
      return false;
    }
  }

  final class Exec implements JobLog {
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

  record Output(JobOutput output) implements JobLog {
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
