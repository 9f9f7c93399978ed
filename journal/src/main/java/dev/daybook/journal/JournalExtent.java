package dev.daybook.journal;

/**
 * How far a history reaches.
 *
 * @param blobEnd the address at which its blobs end
 */
public record JournalExtent(long lastSeq, long blobEnd) {
  public static final JournalExtent EMPTY = new JournalExtent(0, 0);

  public boolean covers(JournalExtent other) {
    return lastSeq >= other.lastSeq && blobEnd >= other.blobEnd;
  }
}
