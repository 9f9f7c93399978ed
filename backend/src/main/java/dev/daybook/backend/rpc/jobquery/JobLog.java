package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.util.List;

/** One of a job's eventlogs, read a piece at a time. */
public interface JobLog {

  /** The entries that follow those already given, or some of them. Empty if there are none yet. */
  List<ObjectNode> more(Job job) throws IOException;

  /** Whether it grows without the job changing, and so has to be polled. */
  boolean isInSpool();
}
