package dev.daybook.journal;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** The bytes of a record, and of the Chronicle document around it. All are little-endian. */
final class RecordFormat {
  static final int VERSION = 1;
  static final int MAX_PAYLOAD_BYTES = 4 << 20;

  // Offsets in a record. It starts with the CRC32C of all that follows.
  static final int VERSION_AT = 4;
  static final int EPOCH_AT = 5;
  static final int SEQ_AT = 9;
  static final int PAYLOAD_AT = 17;
  static final int MAX_BYTES = PAYLOAD_AT + MAX_PAYLOAD_BYTES;

  // The word that Chronicle puts before each document.
  static final int WORD_BYTES = 4;
  static final int INCOMPLETE = 1 << 31;
  static final int METADATA = 1 << 30;
  static final int LENGTH_MASK = METADATA - 1;
  static final int SEAL = INCOMPLETE | METADATA;

  /** Above Chronicle's largest metadata document, an index of 4,096 offsets. */
  static final int MAX_METADATA_BYTES = 64 << 10;

  private RecordFormat() {}

  /** Encodes a record at the start of a heap buffer, and returns its length. */
  static int encode(ByteBuffer into, long epoch, long seq, ByteBuffer payload) {
    int length = PAYLOAD_AT + payload.remaining();
    into.put(VERSION_AT, (byte) VERSION)
        .putInt(EPOCH_AT, Math.toIntExact(epoch))
        .putLong(SEQ_AT, seq)
        .put(PAYLOAD_AT, payload, payload.position(), payload.remaining())
        .putInt(0, checksum(into, 0, length));
    return length;
  }

  /** The checksum that belongs in the first four bytes of a range. */
  static int checksum(ByteBuffer heap, int start, int length) {
    CRC32C crc = new CRC32C();
    crc.update(heap.array(), heap.arrayOffset() + start + Integer.BYTES, length - Integer.BYTES);
    return (int) crc.getValue();
  }

  /** The room a document takes, with its word and padding. */
  static int documentBytes(int length) {
    return WORD_BYTES + ((length + 3) & ~3);
  }
}
