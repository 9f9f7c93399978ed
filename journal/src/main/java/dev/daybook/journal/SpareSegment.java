package dev.daybook.journal;

import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The next segment, created and zeroed on a thread of its own before it is needed. Any thread. */
final class SpareSegment implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

  private final StateDirectory dir;
  private final Disk disk;
  private final Lineage lineage;
  private final long zeroedBytes;
  private @Nullable CompletableFuture<Optional<SegmentWriter>> spare;

  SpareSegment(StateDirectory dir, Disk disk, Lineage lineage, long zeroedBytes) {
    this.dir = dir;
    this.disk = disk;
    this.lineage = lineage;
    this.zeroedBytes = zeroedBytes;
  }

  /** Begins to make it, unless that has begun. It comes out empty if the disk lacks the room. */
  synchronized CompletableFuture<Optional<SegmentWriter>> prepare() {
    if (spare == null) {
      spare =
          CompletableFuture.supplyAsync(
              this::create, task -> new Thread(task, "daybook-journal-spare").start());
    }
    return spare;
  }

  /** Waits for it, if it is not ready. */
  synchronized Optional<SegmentWriter> take() {
    CompletableFuture<Optional<SegmentWriter>> taken = prepare();
    spare = null;
    return taken.join();
  }

  private Optional<SegmentWriter> create() {
    Segment draft = Segment.draft(dir, lineage);
    SegmentWriter writer = null;
    try {
      writer = SegmentWriter.create(dir, draft, disk);
      writer.zeroAhead(zeroedBytes);
      disk.force(draft.records());
      return Optional.of(writer);
    } catch (IOException e) {
      LOG.warn(
          "The journal stays in its segment for now, as it cannot start another: {}",
          e.getMessage());
      discard(draft, writer);
      return Optional.empty();
    }
  }

  private static void discard(Segment draft, @Nullable SegmentWriter writer) {
    try {
      if (writer != null) {
        writer.close();
      }
      draft.delete();
    } catch (IOException e) {
      LOG.warn("{} is left for the next start to remove: {}", draft.directory(), e.toString());
    }
  }

  @Override
  public synchronized void close() {
    if (spare != null) {
      take().ifPresent(writer -> discard(writer.segment(), writer));
    }
  }
}
