package dev.daybook.backend.process;

import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.util.logging.Logger;

/** A change to the spool that must not stop a job from ending if it fails, as on a full disk. */
@FunctionalInterface
interface SpoolWrite {
  void run() throws IOException;

  static void attempt(JobId id, SpoolWrite write) {
    try {
      write.run();
    } catch (IOException e) {
      Logger.getLogger(SpoolWrite.class.getName())
          .warning("job " + id + ": cannot update the spool: " + e);
    }
  }
}
