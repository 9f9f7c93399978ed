package dev.daybook.journal;

import java.nio.ByteBuffer;

/**
 * One record, as it was appended.
 *
 * @param payload a big-endian slice of a heap array (mind {@code arrayOffset()}), valid until the
 *     reader's next call
 */
public record JournalRecord(long seq, long epoch, ByteBuffer payload) {}
