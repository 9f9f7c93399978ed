package dev.daybook.backend.attached.kvs;

import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that the KVS is behind on, each once, at its latest. Those that somebody waits for go
 * first, so a restart with a long queue does not hold up a launch.
 */
final class KvsBacklog {
  private final Map<JobId, Entry> awaited = new LinkedHashMap<>();
  private final Map<JobId, Entry> others = new LinkedHashMap<>();

  record Entry(Job job, List<CompletableFuture<@Nullable Void>> waiters) {
    void complete() {
      waiters.forEach(waiter -> waiter.complete(null));
    }

    private Entry merged(Entry other) {
      boolean isLater = other.job.eventlog().size() >= job.eventlog().size();
      return new Entry(
          isLater ? other.job : job,
          Stream.concat(waiters.stream(), other.waiters.stream()).toList());
    }
  }

  void add(Job job) {
    putBack(new Entry(job, List.of()));
  }

  CompletableFuture<?> await(Job job) {
    CompletableFuture<@Nullable Void> written = new CompletableFuture<>();
    putBack(new Entry(job, List.of(written)));
    return written;
  }

  void putBack(Entry entry) {
    JobId id = entry.job.id();
    if (entry.waiters.isEmpty() && !awaited.containsKey(id)) {
      others.merge(id, entry, Entry::merged);
    } else {
      Entry unawaited = others.remove(id);
      awaited.merge(id, unawaited == null ? entry : unawaited.merged(entry), Entry::merged);
    }
  }

  /** A purged job will never be written, so nobody is kept waiting for it. */
  void remove(JobId id) {
    others.remove(id);
    Entry entry = awaited.remove(id);
    if (entry != null) {
      entry.complete();
    }
  }

  List<Entry> take(int most) {
    List<Entry> taken = new ArrayList<>();
    for (Map<JobId, Entry> entries : List.of(awaited, others)) {
      for (Iterator<Entry> each = entries.values().iterator();
          each.hasNext() && taken.size() < most; ) {
        taken.add(each.next());
        each.remove();
      }
    }
    return taken;
  }

  boolean isEmpty() {
    return awaited.isEmpty() && others.isEmpty();
  }

  boolean isAwaited() {
    return !awaited.isEmpty();
  }
}
