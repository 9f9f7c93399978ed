package dev.daybook.journal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The files of history at one moment, and their sizes.
 *
 * @param segmentBytes by first sequence number
 * @param snapshots those of this history, oldest first
 */
record HistoryFiles(
    List<Segment> segments,
    NavigableMap<Long, Long> segmentBytes,
    long blobBytes,
    List<Sized> snapshots) {
  record Sized(Snapshot snapshot, long bytes) {}

  /** The open segment's file is sparse, so only its writer knows its size. */
  static HistoryFiles of(StateDirectory dir, long openSegmentBytes) throws IOException {
    List<Segment> segments = Segment.list(dir);
    NavigableMap<Long, Long> segmentBytes = new TreeMap<>();
    for (Segment segment : segments) {
      segmentBytes.put(segment.firstSeq(), size(segment.records()));
    }
    if (!segments.isEmpty()) {
      segmentBytes.put(segmentBytes.lastKey(), openSegmentBytes);
    }
    long blobBytes = 0;
    for (long number : Blobs.fileNumbers(dir)) {
      blobBytes += size(Blobs.file(dir, number));
    }
    List<Sized> snapshots = new ArrayList<>();
    for (Snapshot snapshot : Snapshot.list(dir)) {
      if (snapshot.belongsTo(segments)) {
        snapshots.add(0, new Sized(snapshot, size(snapshot.file())));
      }
    }
    return new HistoryFiles(segments, segmentBytes, blobBytes, snapshots);
  }

  private static long size(Path file) throws IOException {
    try {
      return Files.size(file);
    } catch (NoSuchFileException justRemoved) {
      return 0;
    }
  }

  long bytes() {
    return sum(segmentBytes) + blobBytes + snapshots.stream().mapToLong(Sized::bytes).sum();
  }

  /** The size of the segments that begin after one record and by another. */
  long segmentBytesBetween(long afterSeq, long lastSeq) {
    return sum(segmentBytes.subMap(afterSeq, false, lastSeq, true));
  }

  /** Whether the first records are gone, so that the oldest snapshot has to stand for them. */
  boolean isTrimmed() {
    return !segments.isEmpty() && segments.get(0).firstSeq() > 1;
  }

  private static long sum(NavigableMap<Long, Long> sizes) {
    return sizes.values().stream().mapToLong(Long::longValue).sum();
  }
}
