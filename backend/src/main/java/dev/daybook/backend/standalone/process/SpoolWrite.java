package dev.daybook.backend.standalone.process;

import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import org.slf4j.LoggerFactory;

/** A change to the spool that must not stop a job from ending if it fails, as on a full disk. */
@FunctionalInterface
interface SpoolWrite {
  void run() throws IOException;

  static void attempt(JobId id, SpoolWrite write) {
    try {
      write.run();
    } catch (IOException e) {
      LoggerFactory.getLogger(SpoolWrite.class)
          .warn("Cannot update the spool of job {}: {}", id.f58Plain(), e.toString());
    }
  }
}
