package dev.daybook.replay.rebuild;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Takes items from a source on a thread of its own, so that making them overlaps using them. For
 * one consumer.
 */
final class ReadAhead<T> implements Iterator<T>, AutoCloseable {
  private static final int BATCH = 512;

  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Iterator<T> source;
  private Iterator<T> batch = Collections.emptyIterator();
  private CompletableFuture<List<T>> coming;

  ReadAhead(Iterator<T> source) {
    this.source = source;
    this.coming = order();
  }

  private CompletableFuture<List<T>> order() {
    return CompletableFuture.supplyAsync(
        () -> {
          List<T> items = new ArrayList<>(BATCH);
          while (items.size() < BATCH && source.hasNext()) {
            items.add(source.next());
          }
          return items;
        },
        thread);
  }

  @Override
  public boolean hasNext() {
    if (!batch.hasNext()) {
      batch = await().iterator();
      coming = order();
    }
    return batch.hasNext();
  }

  private List<T> await() {
    try {
      return coming.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof OutOfMemoryError full) {
        throw full;
      }
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }

  @Override
  public T next() {
    return batch.next();
  }

  @Override
  public void close() {
    thread.shutdown();
  }
}
