package dev.daybook.backend.repair;

import dev.daybook.journal.Snapshot;
import dev.daybook.statemachine.state.StateCut;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Verification} found.
 *
 * @param records how many passed their checksums
 * @param snapshots the good ones, oldest first
 * @param blobs how many distinct ones were read and found good
 * @param losses in order; each is among the problems too
 * @param state that after the last record, unless damage makes it unknown
 */
public record VerificationResult(
    long firstSeq,
    long lastSeq,
    long records,
    List<Snapshot> snapshots,
    int blobs,
    List<Damage> problems,
    List<LostRecords> losses,
    List<String> notes,
    @Nullable StateCut state) {}
