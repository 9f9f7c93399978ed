package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.job.Job;
import java.util.List;

/** A job's own events, which the state holds. */
final class MainEventlog implements JobLog {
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
