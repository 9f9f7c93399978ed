package dev.daybook.backend.rpc.jobquery;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import java.util.Optional;

/** What only a job's executor knows of it. The methods read files on the caller's thread. */
public interface TaskData {

  /** Opens an eventlog that a job's tasks write, such as {@code guest.output}. */
  default Optional<JobLog> open(JobId id, String path) {
    return Optional.empty();
  }

  /** What a running job has used so far. */
  default Optional<JobEvent.Measured> usageSoFar(JobId id) {
    return Optional.empty();
  }
}
