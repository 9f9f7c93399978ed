package dev.daybook.journal;

/**
 * The sizes at which files roll, and how much is zeroed ahead for the day the disk is full.
 *
 * @param segmentBytes also bounds what a start has to scan
 */
record SegmentSizes(long segmentBytes, long blobFileBytes, long reserveBytes) {
  static final SegmentSizes DEFAULT = new SegmentSizes(128 << 20, 64 << 20, 16 << 20);
}
