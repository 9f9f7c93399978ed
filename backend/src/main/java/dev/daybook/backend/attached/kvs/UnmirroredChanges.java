package dev.daybook.backend.attached.kvs;

import static java.util.Objects.requireNonNull;

import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Records;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/**
 * What the journal has after the mark that was committed with the last writes to the KVS. A KVS
 * that has gone back to a checkpoint has taken its mark back with it.
 *
 * @param isKnown false if there is no mark that the journal can be read from: the KVS may lack all
 */
record UnmirroredChanges(
    boolean isKnown, Set<JobId> submitted, Set<JobId> touched, Set<JobId> purged) {
  /** Reads the journal's records up to one, so it may take a while. */
  static UnmirroredChanges find(Kvs kvs, StateDirectory dir, long lastSeq) throws IOException {
    long mark =
        Broker.await("read Flux's KVS", kvs.lookup(KvsMirror.MARK))
            .filter(text -> text.matches("\\d{1,18}"))
            .map(Long::parseLong)
            .orElse(-1L);
    // A mark beyond the journal's end is from before a backup was restored.
    if (mark < 0 || mark > lastSeq || mark < JournalReader.firstSeq(dir) - 1) {
      return new UnmirroredChanges(false, Set.of(), Set.of(), Set.of());
    }
    UnmirroredChanges found =
        new UnmirroredChanges(true, new HashSet<>(), new HashSet<>(), new HashSet<>());
    try (JournalReader reader = JournalReader.open(dir, mark, JournalReader.Mode.DURABLE)) {
      for (long read = mark; read < lastSeq; read++) {
        Records.decode(requireNonNull(reader.next())).entries().forEach(found::add);
      }
    }
    return found;
  }

  private void add(Entry entry) {
    if (entry instanceof Entry.OfJob ofJob) {
      (ofJob.event().type() == JobEventType.PURGE ? purged : touched).add(ofJob.id());
      if (ofJob.event().type() == JobEventType.SUBMIT) {
        submitted.add(ofJob.id());
      }
    }
  }

  /** Whether the KVS is known to have had a job, so that somebody has removed it if it lacks it. */
  boolean hasHad(JobId id) {
    return isKnown && !submitted.contains(id);
  }

  boolean isNone() {
    return isKnown && touched.isEmpty() && purged.isEmpty();
  }
}
