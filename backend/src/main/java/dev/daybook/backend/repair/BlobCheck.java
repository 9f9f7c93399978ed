package dev.daybook.backend.repair;

import dev.daybook.backend.store.StoredSecrets;
import dev.daybook.journal.Blobs;
import dev.daybook.journal.JournalException;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.event.SecretsRef;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Jobs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The result of reading each blob that an active job refers to, once.
 *
 * @param bad the jobs that need each unreadable blob, by a sentence that says where it is
 */
record BlobCheck(int good, Map<String, List<JobId>> bad) {
  static BlobCheck of(StateDirectory dir, Jobs jobs) throws IOException {
    Map<SecretsRef, List<JobId>> users = new LinkedHashMap<>();
    for (Job job : jobs) {
      SecretsRef ref = job.submit().secrets();
      if (ref != null && job.state().isActive()) {
        users.computeIfAbsent(ref, unused -> new ArrayList<>()).add(job.id());
      }
    }
    int good = 0;
    Map<String, List<JobId>> bad = new LinkedHashMap<>();
    for (var use : users.entrySet()) {
      try {
        Blobs.read(dir, StoredSecrets.blobOf(use.getKey()));
        good++;
      } catch (JournalException e) {
        bad.computeIfAbsent(String.valueOf(e.getMessage()), unused -> new ArrayList<>())
            .addAll(use.getValue());
      }
    }
    return new BlobCheck(good, bad);
  }

  List<Damage> problems() {
    List<Damage> problems = new ArrayList<>();
    bad.forEach(
        (cause, jobs) -> {
          String others = jobs.size() == 1 ? "" : " and " + (jobs.size() - 1) + " more";
          String needs = " (needed by job " + jobs.get(0).f58Plain() + others + ")";
          problems.add(new Damage(Damage.Part.BLOB, cause + needs));
        });
    return problems;
  }
}
