package dev.daybook.backend.engine;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.journal.BlobRef;
import dev.daybook.journal.Blobs;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.event.SecretsRef;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.jobspec.Submission;
import java.io.IOException;

/** Finds a job's environment and files, which are kept beside the journal. Any thread. */
public final class StoredSecrets {
  private StoredSecrets() {}

  public static BlobRef blobOf(SecretsRef ref) {
    return new BlobRef(ref.address(), ref.checksum());
  }

  /** A job's jobspec with its environment and files put back. */
  public static ObjectNode wholeJobspec(StateDirectory dir, Job job) throws IOException {
    SecretsRef ref = job.submit().secrets();
    return Submission.restore(job.jobspecJson(), ref == null ? null : Blobs.read(dir, blobOf(ref)));
  }
}
