package dev.daybook.backend.standalone.process;

import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Prepares the spool of a state directory that no backend is using. */
public final class SpoolClaims {
  private SpoolClaims() {}

  /** Makes sure that these jobs are never launched from it. A backend reports them as lost. */
  public static void forbidLaunch(Path spool, List<JobId> jobs) throws IOException {
    Path root = Spool.createRoot(spool);
    for (JobId id : jobs) {
      Spool files = new Spool(root, id);
      files.write(files.error(), "it may have started where this state was copied from");
      files.claimForNobody();
    }
  }
}
