package dev.daybook.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.journal.JournalExtent;
import dev.daybook.journal.Lineage;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PositionTest {
  private static final Lineage FIRST = new Lineage(4, 44);
  private static final Position.Founding FOUNDING =
      new Position.Founding(7, new JournalExtent(100, 5));
  private static final Proposal BEGIN =
      new Proposal.Begin(Position.NONE.lineage(), FIRST, "a", FOUNDING);

  private final Position begun = Position.NONE.after(BEGIN).orElseThrow();

  private static Proposal batch(Lineage lineage, long number) {
    return new Proposal.Batch(
        lineage,
        number,
        new BackendNotes("mode", 3),
        List.of(new Proposal.BlobPiece(10, UTF_8.encode("ab"))),
        List.of(UTF_8.encode("c")),
        9);
  }

  @Test
  void aBatchCountsOnceAndOnlyInItsTurn() {
    Position after = begun.after(batch(FIRST, 1)).orElseThrow();

    assertThat(after.extent()).isEqualTo(new JournalExtent(101, 12));
    assertThat(after.after(batch(FIRST, 1))).isEmpty();
    assertThat(after.after(batch(FIRST, 3))).isEmpty();
  }

  @Test
  void nothingThatWasSentBeforeATakeoverCountsAfterIt() {
    Position.Founding other = new Position.Founding(8, JournalExtent.EMPTY);
    Position taken =
        begun.after(new Proposal.Begin(FIRST, new Lineage(5, 55), "b", other)).orElseThrow();

    assertThat(taken.founding()).isEqualTo(FOUNDING);
    assertThat(taken.extent()).isEqualTo(begun.extent());
    assertThat(List.of(BEGIN, batch(FIRST, 1), new Proposal.Dissolve(FIRST)))
        .allMatch(late -> taken.after(late).isEmpty());
  }

  @Test
  void proposalsAndPositionsSurviveTheWire() throws IOException {
    for (Proposal proposal : List.of(BEGIN, batch(FIRST, 1), new Proposal.Dissolve(FIRST))) {
      assertThat(Proposal.decode(Wire.encode(proposal::writeTo))).isEqualTo(proposal);
    }
    assertThat(Position.readFrom(Wire.open(Wire.encode(begun::writeTo)))).isEqualTo(begun);
  }
}
