package dev.daybook.replay.web;

import dev.daybook.statemachine.format.JobId;
import java.io.IOException;

/** Answers what a served page asks, with gzipped JSON. For one thread at a time. */
public interface WebAnswers extends AutoCloseable {
  /**
   * The next piece of history for a page that has read up to a version. If what it has is of
   * another edition, the answer is the first piece.
   */
  byte[] history(String edition, long version) throws IOException;

  /** The details of a job, or JSON's null if there is none of that id. */
  byte[] job(JobId id) throws IOException;

  @Override
  void close() throws IOException;
}
