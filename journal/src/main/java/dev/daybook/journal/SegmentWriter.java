package dev.daybook.journal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.SyncMode;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;
import net.openhft.chronicle.wire.WireType;

/**
 * Appends to one new segment through Chronicle, and keeps zeros written ahead of it. Chronicle
 * writes to mapped memory, where a full disk is a fatal signal; with the zeros it is an exception
 * here instead. {@link #force} is for any thread, and the rest for the one that has the segment:
 * the writer, until it hands it to the sync thread to be sealed.
 */
final class SegmentWriter implements Closeable {
  /** More than Chronicle writes when it creates a queue. */
  static final int CREATION_BYTES = 512 << 10;

  private static final int BLOCK_BYTES = 64 << 20;

  static {
    System.setProperty("chronicle.analytics.disable", "true");
    System.setProperty("chronicle.announcer.disable", "true");
    System.setProperty("chronicle.disk.monitor.disable", "true");
    System.setProperty("disable.perf.info", "true");
    // Unless it is given a file, Chronicle loads system.properties from "." or "..".
    System.setProperty("system.properties", "/dev/null");
  }

  private final Disk disk;
  private final ChronicleQueue queue;
  private final ExcerptAppender appender;
  private final FileChannel file;
  private final SegmentSync sync;
  private ByteBuffer scratch = ByteBuffer.allocate(0);
  private Bytes<?> scratchBytes = Bytes.empty();
  private volatile Segment segment;
  private OpenFile name;
  private volatile long size;
  private volatile long zeroedTo;

  private SegmentWriter(Segment segment, Disk disk, ChronicleQueue queue) throws IOException {
    this.segment = segment;
    this.disk = disk;
    this.queue = queue;
    appender = queue.createAppender();
    // The thread that opens the journal need not be the one that writes it.
    appender.singleThreadedCheckDisabled(true);
    // Chronicle creates the file at the first document. Tailers skip this one.
    try (DocumentContext document = appender.writingDocument(true)) {
      document.wire().write("daybook").int32(RecordFormat.VERSION);
    }
    size = writePosition();
    zeroedTo = size;
    name = OpenFile.at(segment.records());
    file = FileChannel.open(segment.records(), READ, WRITE);
    sync = new SegmentSync(file, disk);
  }

  /** Creates the segment durably. After a failure the caller must delete what is left of it. */
  static SegmentWriter create(StateDirectory dir, Segment segment, Disk disk) throws IOException {
    // A copy that restarts with nothing new takes its empty segment up again.
    Files.createDirectories(
        segment.directory(),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    proveRoomToCreate(segment, disk);
    SegmentWriter writer = openQueue(segment, disk);
    try {
      // Chronicle fills in its indexes later, so they must not be left as holes.
      disk.rewrite(writer.file, 0, writer.size);
      // The directory comes after its files: a change of mode clears its set-group-id bit.
      for (Path path : List.of(segment.records(), segment.metadata(), segment.directory())) {
        FileAccess.GROUP.grant(path);
        disk.force(path);
      }
      disk.force(dir.journal());
      return writer;
    } catch (IOException e) {
      writer.close();
      throw e;
    }
  }

  /** Tries a real write, because the free space that a file system reports ignores quotas. */
  private static void proveRoomToCreate(Segment segment, Disk disk) throws IOException {
    Path probe = segment.directory().resolve("probe");
    try (FileChannel file = FileAccess.OWNER.open(probe)) {
      for (long at = 0; at < CREATION_BYTES; ) {
        at = disk.zeroPiece(file, at);
      }
    }
    Files.delete(probe);
  }

  private static SegmentWriter openQueue(Segment segment, Disk disk) throws IOException {
    ChronicleQueue queue = null;
    try {
      queue = builder(segment.directory()).build();
      return new SegmentWriter(segment, disk, queue);
    } catch (IOException | RuntimeException | InternalError e) {
      if (queue != null) {
        queue.close();
      }
      throw new IOException("cannot create " + segment.directory() + ": " + e, e);
    }
  }

  private static SingleChronicleQueueBuilder builder(Path directory) {
    return SingleChronicleQueueBuilder.binary(directory)
        .rollCycle(RollCycles.FAST_DAILY)
        .timeProvider(() -> 0)
        .syncMode(SyncMode.NONE)
        .blockSize(BLOCK_BYTES);
  }

  /** Loads Chronicle, which is slow, and touches no file. */
  static void loadLibrary(StateDirectory dir) {
    WireType.BINARY_LIGHT
        .apply(Bytes.allocateElasticOnHeap())
        .write("queue")
        .object(builder(dir.journal()).rollCycle());
  }

  Segment segment() {
    return segment;
  }

  /** Makes a draft a segment, durably. Chronicle's open files follow the rename. Any thread. */
  void publish(long firstSeq) throws IOException {
    Segment named = segment.startingAt(firstSeq);
    synchronized (this) {
      Files.move(segment.directory(), named.directory(), StandardCopyOption.ATOMIC_MOVE);
      name = name.movedTo(named.records());
    }
    segment = named;
    disk.force(named.directory().resolve(".."));
  }

  /** Any thread. The lock keeps it from looking in the middle of {@link #publish}. */
  synchronized void requireInPlace() throws IOException {
    name.requireInPlace();
  }

  long size() {
    return size;
  }

  /** The most that appending a payload can use: Chronicle may add an index before and after it. */
  static long footprint(int payloadBytes) {
    return RecordFormat.documentBytes(RecordFormat.PAYLOAD_AT + payloadBytes)
        + 2L * RecordFormat.MAX_METADATA_BYTES;
  }

  long zeroedAhead() {
    return zeroedTo - size;
  }

  /** Zeroes until so much is ahead. What was zeroed before a failure still counts. */
  void zeroAhead(long bytes) throws IOException {
    while (zeroedAhead() < bytes) {
      zeroedTo = disk.zeroPiece(file, zeroedTo);
    }
  }

  /** The payload's {@link #footprint} must be zeroed ahead. */
  void append(long seq, ByteBuffer payload) {
    int needed = RecordFormat.PAYLOAD_AT + payload.remaining();
    if (needed > scratch.capacity()) {
      scratch = ByteBuffer.allocate(2 * Integer.highestOneBit(needed)).order(LITTLE_ENDIAN);
      scratchBytes = Bytes.wrapForRead(scratch.array());
      scratchBytes.singleThreadedCheckDisabled(true);
    }
    int length = RecordFormat.encode(scratch, segment.epoch(), seq, payload);
    appender.writeBytes(scratchBytes.readPositionRemaining(0, length));
    size = writePosition();
  }

  private long writePosition() {
    return appender.wire().bytes().writePosition();
  }

  /** Makes the records appended so far durable. */
  void force() throws IOException {
    sync.force(size, zeroedTo);
  }

  /** Closes the segment for good, and gives its zeros back. */
  void seal() throws IOException {
    long end = endOfDocuments();
    close();
    segment.seal(end, disk);
  }

  /** Chronicle may have put an index after the last record. */
  private long endOfDocuments() throws IOException {
    long end = (size + 3) & ~3;
    ByteBuffer word = ByteBuffer.allocate(RecordFormat.WORD_BYTES).order(LITTLE_ENDIAN);
    while (Disk.read(file, word.clear(), end) && word.getInt(0) != 0) {
      end += RecordFormat.documentBytes(word.getInt(0) & RecordFormat.LENGTH_MASK);
    }
    return end;
  }

  /** Keeps the zeros, so that the next start has room even if the disk fills meanwhile. */
  @Override
  public void close() throws IOException {
    if (!file.isOpen()) {
      return;
    }
    try (file;
        sync) {
      appender.close();
      queue.close();
      file.truncate(zeroedTo);
    }
  }
}
