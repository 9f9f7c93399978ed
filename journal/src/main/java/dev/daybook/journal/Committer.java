package dev.daybook.journal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Group commit: one thread syncs all that has gathered, publishes the watermark, then tells the
 * listener.
 */
final class Committer implements Closeable {
  /** The writer has gone on to a draft, at this record. */
  private record Roll(SegmentWriter next, long firstSeq) {}

  private final Disk disk;
  private final BlobWriter blobs;
  private final FileChannel watermark;
  private final List<OpenFile> fixtures;
  private final Journal.Listener listener;
  private final Semaphore wakeUps = new Semaphore(0);
  private final Queue<Roll> rolls = new ConcurrentLinkedQueue<>();
  private final Thread thread = new Thread(this::run, "daybook-journal-sync");

  /** Held for each commit, so that {@link #checkFiles} never looks in the middle of one. */
  private final Lock committing = new ReentrantLock();

  private SegmentWriter segment;
  private long announcedSeq;
  private volatile Consumer<Duration> onSync = took -> {};
  private volatile long appendedSeq;
  private volatile long durableSeq;
  private volatile boolean stopping;
  private volatile @Nullable IOException failure;

  Committer(
      Disk disk,
      BlobWriter blobs,
      FileChannel watermark,
      List<OpenFile> fixtures,
      SegmentWriter segment,
      Journal.Listener listener) {
    this.disk = disk;
    this.blobs = blobs;
    this.watermark = watermark;
    this.fixtures = fixtures;
    this.segment = segment;
    this.listener = listener;
    announcedSeq = segment.segment().firstSeq() - 1;
    appendedSeq = announcedSeq;
    durableSeq = announcedSeq;
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  long appendedSeq() {
    return appendedSeq;
  }

  void appended(long seq) {
    appendedSeq = seq;
  }

  void timeWith(Consumer<Duration> listener) {
    onSync = listener;
  }

  /** Does not wake the thread for nothing. */
  void flush() {
    if (appendedSeq > durableSeq) {
      wake();
    }
  }

  private void wake() {
    if (wakeUps.availablePermits() == 0) {
      wakeUps.release();
    }
  }

  boolean hasFailed() {
    return failure != null;
  }

  /** Ends all committing. A sync is never retried: a second one can succeed with the data lost. */
  void fail(IOException cause) {
    if (failure == null) {
      failure = cause;
    }
    wake();
  }

  /** Makes all that was appended durable, or fails for good. */
  private void sync() {
    long seq = appendedSeq;
    try {
      while (!hasFailed() && !rolls.isEmpty()) {
        finish(rolls.element());
        rolls.remove();
      }
      if (!hasFailed() && seq > durableSeq) {
        long began = System.nanoTime();
        blobs.sync();
        segment.force();
        requireFilesInPlace();
        new Watermark(segment.segment().epoch(), seq).writeTo(watermark, disk);
        durableSeq = seq;
        onSync.accept(Duration.ofNanos(System.nanoTime() - began));
      }
    } catch (IOException e) {
      fail(e);
    }
  }

  private void requireFilesInPlace() throws IOException {
    segment.requireInPlace();
    blobs.requireInPlace();
    for (OpenFile file : fixtures) {
      file.requireInPlace();
    }
  }

  /** Fails if the files have been taken away, though nothing was to be written. Any thread. */
  void checkFiles() {
    committing.lock();
    try {
      if (!stopping) {
        requireFilesInPlace();
      }
    } catch (IOException e) {
      fail(e);
    } finally {
      committing.unlock();
    }
  }

  /** Takes the old segment off the writer's hands. Call it before appending to the draft. */
  void roll(SegmentWriter draft) {
    rolls.add(new Roll(draft, appendedSeq + 1));
    wake();
  }

  /** A segment's existence proves the records before it, so those are made durable first. */
  private void finish(Roll roll) throws IOException {
    blobs.sync();
    segment.force();
    segment.seal();
    roll.next().publish(roll.firstSeq());
    segment = roll.next();
  }

  private void run() {
    boolean lastRound = false;
    while (!lastRound) {
      wakeUps.acquireUninterruptibly();
      lastRound = stopping;
      commit();
      IOException cause = failure;
      if (cause != null) {
        listener.failed(cause);
        return;
      }
    }
  }

  private void commit() {
    committing.lock();
    try {
      sync();
      announce();
    } catch (RuntimeException | Error e) {
      fail(new IOException("the journal's sync failed: " + e, e));
    } finally {
      committing.unlock();
    }
  }

  private void announce() {
    long seq = durableSeq;
    if (seq > announcedSeq && !hasFailed()) {
      announcedSeq = seq;
      listener.committed(seq);
    }
  }

  /** Commits what is left, and waits until the listener has heard of it. */
  void stop() throws IOException {
    stopping = true;
    wakeUps.release();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted while closing the journal", e);
    }
    if (!hasFailed()) {
      disk.force(watermark);
    }
  }

  /** Closes the segments. Call it once the thread has stopped. */
  @Override
  public void close() throws IOException {
    segment.close();
    for (Roll unfinished : rolls) {
      unfinished.next().close();
    }
  }
}
