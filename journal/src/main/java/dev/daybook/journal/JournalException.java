package dev.daybook.journal;

import java.io.IOException;

/**
 * A state directory that cannot be used as it is: damaged, too new or locked. One line says why.
 */
public final class JournalException extends IOException {
  private static final long serialVersionUID = 1;

  JournalException(String message) {
    super(message);
  }

  static JournalException damaged(
      Segment segment, long offset, String fault, long firstSeq, long lastSeq) {
    return new JournalException(
        "journal segment %s is damaged at offset %s (%s): records %s to %s cannot be read; restore a backup, or use daybook journal salvage"
            .formatted(segment.directory(), offset, fault, firstSeq, lastSeq));
  }

  static JournalException missingAfter(Segment segment, long offset, long firstSeq, long lastSeq) {
    return new JournalException(
        "the journal segment after %s, which ends at offset %s, is missing: records %s to %s cannot be read; restore a backup, or use daybook journal salvage"
            .formatted(segment.directory(), offset, firstSeq, lastSeq));
  }

  static JournalException missing(StateDirectory dir, long firstSeq, long lastSeq) {
    return new JournalException(
        "a journal segment is missing from %s: records %s to %s cannot be read; restore a backup, or use daybook journal salvage"
            .formatted(dir.journal(), firstSeq, lastSeq));
  }

  static JournalException notKept(long seq, long firstSeq) {
    return new JournalException(
        "record %s is no longer kept: the journal now begins at record %s"
            .formatted(seq, firstSeq));
  }

  static JournalException newerFormat(String where, int format) {
    return new JournalException(
        "%s has journal format %s, but this Daybook reads only format %s; use a newer Daybook"
            .formatted(where, format, RecordFormat.VERSION));
  }
}
