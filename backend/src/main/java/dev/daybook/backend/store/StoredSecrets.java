package dev.daybook.backend.store;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.journal.BlobRef;
import dev.daybook.journal.Blobs;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.event.SecretsRef;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.jobspec.FluxJobspecs;
import dev.daybook.statemachine.jobspec.Submission;
import java.io.IOException;
import java.util.stream.Stream;

/** Finds a job's environment and files, which are kept beside the journal. Any thread. */
public final class StoredSecrets {
  private StoredSecrets() {}

  public static BlobRef blobOf(SecretsRef ref) {
    return new BlobRef(ref.address(), ref.checksum());
  }

  /** The blobs that some jobs refer to, with repeats. */
  public static Stream<BlobRef> blobsOf(Jobs jobs) {
    return jobs.stream()
        .flatMap(job -> Stream.ofNullable(job.submit().secrets()))
        .map(StoredSecrets::blobOf);
  }

  /** A job's jobspec with its environment and files put back. */
  public static ObjectNode wholeJobspec(StateDirectory dir, Job job) throws IOException {
    SecretsRef ref = job.submit().secrets();
    return Submission.restore(job.jobspecJson(), ref == null ? null : Blobs.read(dir, blobOf(ref)));
  }

  /**
   * The whole jobspec as it is to be run. A job that replaces a requeued one appends to that one's
   * output.
   */
  public static ObjectNode jobspecToRun(StateDirectory dir, Job job) throws IOException {
    ObjectNode jobspec = wholeJobspec(dir, job);
    return job.firstId().equals(job.id()) ? jobspec : FluxJobspecs.appendingOutput(jobspec);
  }
}
