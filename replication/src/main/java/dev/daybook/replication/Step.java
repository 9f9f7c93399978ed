package dev.daybook.replication;

import dev.daybook.journal.JournalExtent;
import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;

/**
 * A move of the group's position, as one member learns of it.
 *
 * @param before what a copy must hold for the batch to follow on
 * @param bytes the size of the entry
 */
record Step(
    TermIndex entry,
    JournalExtent before,
    Proposal.@Nullable Batch batch,
    Position after,
    int bytes) {
  /** One that brings nothing with it, though the position may have jumped. */
  static Step to(TermIndex entry, Position position) {
    return new Step(entry, position.extent(), null, position, 0);
  }
}
