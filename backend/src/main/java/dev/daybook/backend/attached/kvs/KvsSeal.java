package dev.daybook.backend.attached.kvs;

import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The hash of all the jobs in the KVS, as a daemon left them when Flux shut down. If they still
 * have it at the next start, no other job manager has touched them, and none needs to be read.
 */
public record KvsSeal(Kvs kvs) {
  private static final String KEY = "daybook.seal";
  private static final String JOBS = "job";

  /** Call it once the mirror has nothing left to write. */
  public CompletableFuture<?> set() {
    return kvs.hashOf(JOBS)
        .thenCompose(
            hash -> {
              Kvs.Changes changes = new Kvs.Changes();
              changes.put(KEY, hash);
              return kvs.commit(changes);
            });
  }

  /** Whether the KVS has exactly the jobs and events that the journal has, up to a record. */
  public boolean holds(StateDirectory dir, long lastSeq) throws IOException {
    Optional<String> sealed = Broker.await("read Flux's KVS", kvs.lookup(KEY));
    return sealed.isPresent()
        && sealed.get().equals(Broker.await("read Flux's KVS", kvs.hashOf(JOBS)))
        && !JobManagerCheckpoint.read(kvs).isStocks()
        && UnmirroredChanges.find(kvs, dir, lastSeq).isNone();
  }
}
