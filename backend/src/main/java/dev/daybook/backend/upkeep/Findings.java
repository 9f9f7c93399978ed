package dev.daybook.backend.upkeep;

import dev.daybook.journal.Snapshot;
import dev.daybook.statemachine.state.Cut;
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
public record Findings(
    long firstSeq,
    long lastSeq,
    long records,
    List<Snapshot> snapshots,
    int blobs,
    List<Problem> problems,
    List<Loss> losses,
    List<String> notes,
    @Nullable Cut state) {}
