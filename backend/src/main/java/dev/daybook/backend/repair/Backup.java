package dev.daybook.backend.repair;

import static java.util.Objects.requireNonNull;

import dev.daybook.backend.standalone.process.SpoolClaims;
import dev.daybook.backend.store.StoredSecrets;
import dev.daybook.journal.DirectoryCopy;
import dev.daybook.journal.Snapshot;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Progress;
import dev.daybook.scheduler.port.SiteScript;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.job.Phase;
import dev.daybook.statemachine.state.StateCodec;
import dev.daybook.statemachine.state.StateCut;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A verified copy of a state directory, up to one record.
 *
 * @param warnings damage in the original that does not keep the copy from starting
 */
public record Backup(long lastSeq, String digest, List<Damage> warnings) {
  /** Leaves either a whole copy, on disk, or nothing that a backend would start on. */
  public static Backup take(StateDirectory source, Path destination, Progress progress)
      throws IOException {
    Verification verification = new Verification(source, progress);
    try (DirectoryCopy copy = DirectoryCopy.begin(source, destination)) {
      VerificationResult findings = verification.run();
      List<Damage> warnings = new ArrayList<>();
      for (Damage problem : findings.problems()) {
        if (problem.part() == Damage.Part.JOURNAL) {
          throw new IOException(problem.description() + "; use daybook journal salvage instead");
        }
        if (problem.part() == Damage.Part.SNAPSHOT) {
          warnings.add(problem);
        }
      }
      StateCut state = requireNonNull(findings.state());
      copySnapshots(findings, copy);
      copy.copySummaries();
      copy.copySegments(verification.scan());
      copy.copyBlobs(StoredSecrets.blobsOf(state.jobs()));
      Files.createFile(copy.target().restored());
      warnings.addAll(BlobCheck.of(copy.target(), state.jobs()).problems());
      forbidSecondLaunches(copy.target(), state.jobs());
      copy.finish(verification.scan().epoch(), findings.lastSeq());
      return new Backup(findings.lastSeq(), StateCodec.digest(state), warnings);
    }
  }

  /** The newest makes a start quick. The oldest stands for the records that retention removed. */
  private static void copySnapshots(VerificationResult findings, DirectoryCopy copy)
      throws IOException {
    List<Snapshot> usable =
        findings.snapshots().stream().filter(each -> each.seq() >= findings.firstSeq()).toList();
    for (int at = 0; at < usable.size(); at++) {
      boolean needed = at == 0 && findings.firstSeq() > 1;
      if ((needed || at == usable.size() - 1) && !copy.copySnapshot(usable.get(at)) && needed) {
        throw new IOException(usable.get(at).file() + " was removed during the backup; try again");
      }
    }
  }

  /** A job is launched before its start is recorded, and only the spool knows in between. */
  static void forbidSecondLaunches(StateDirectory copy, Jobs jobs) throws IOException {
    List<JobId> maybeLaunched =
        jobs.stream()
            .filter(job -> job.holdsResources() && job.started() == null)
            .filter(job -> job.jobspec().simulation() == null)
            .map(Job::id)
            .toList();
    SpoolClaims.forbidLaunch(copy.spool(), maybeLaunched);
    for (SiteScript script : SiteScript.values()) {
      List<JobId> begun =
          jobs.stream()
              .filter(
                  job ->
                      (script == SiteScript.PROLOG ? job.prolog() : job.epilog()) == Phase.RUNNING)
              .map(Job::id)
              .toList();
      if (!begun.isEmpty()) {
        SpoolClaims.forbidLaunch(copy.spool().resolve(script.label()), begun);
      }
    }
  }
}
