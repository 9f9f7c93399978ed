package dev.daybook.replication;

import dev.daybook.journal.JournalExtent;
import dev.daybook.journal.Lineage;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Optional;

/**
 * All that the group has agreed on, apart from the records and blobs themselves. It is Ratis's
 * whole snapshot: a member that is given one fetches the rest with {@link CatchUp}.
 *
 * @param lineage that of the one backend that may write
 * @param backend the member that it runs on
 * @param batches how many of its batches have been taken
 * @param isDissolved whether that member has left, to run alone
 */
record Position(
    Founding founding,
    Lineage lineage,
    String backend,
    long batches,
    JournalExtent extent,
    BackendNotes notes,
    boolean isDissolved) {
  static final Position NONE =
      new Position(
          new Founding(0, JournalExtent.EMPTY),
          new Lineage(0, 0),
          "",
          0,
          JournalExtent.EMPTY,
          BackendNotes.NONE,
          false);

  /**
   * How the group's history began.
   *
   * @param id random, to tell this history from any other
   * @param inherited what the first member held already
   */
  record Founding(long id, JournalExtent inherited) {
    void writeTo(DataOutputStream out) throws IOException {
      out.writeLong(id);
      Wire.write(out, inherited);
    }

    static Founding readFrom(DataInputStream in) throws IOException {
      return new Founding(in.readLong(), Wire.readExtent(in));
    }
  }

  boolean hasHistory() {
    return lineage.epoch() > 0;
  }

  /**
   * The rule that fences a backend. A proposal counts only if it follows from exactly this
   * position, so one that is late, or sent twice, changes nothing.
   */
  Optional<Position> after(Proposal proposal) {
    if (isDissolved || !proposal.lineage().equals(lineage)) {
      return Optional.empty();
    }
    if (proposal instanceof Proposal.Begin begin) {
      return Optional.of(
          hasHistory()
              ? new Position(founding, begin.next(), begin.backend(), 0, extent, notes, false)
              : new Position(
                  begin.founding(),
                  begin.next(),
                  begin.backend(),
                  0,
                  begin.founding().inherited(),
                  notes,
                  false));
    }
    if (proposal instanceof Proposal.Batch batch) {
      return batch.number() == batches + 1
          ? Optional.of(
              new Position(
                  founding,
                  lineage,
                  backend,
                  batch.number(),
                  batch.extend(extent),
                  batch.notes(),
                  false))
          : Optional.empty();
    }
    return Optional.of(new Position(founding, lineage, backend, batches, extent, notes, true));
  }

  void writeTo(DataOutputStream out) throws IOException {
    founding.writeTo(out);
    Wire.write(out, lineage);
    out.writeUTF(backend);
    out.writeLong(batches);
    Wire.write(out, extent);
    notes.writeTo(out);
    out.writeBoolean(isDissolved);
  }

  static Position readFrom(DataInputStream in) throws IOException {
    return new Position(
        Founding.readFrom(in),
        Wire.readLineage(in),
        in.readUTF(),
        in.readLong(),
        Wire.readExtent(in),
        BackendNotes.readFrom(in),
        in.readBoolean());
  }
}
