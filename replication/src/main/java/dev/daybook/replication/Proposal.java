package dev.daybook.replication;

import dev.daybook.journal.JournalCopy;
import dev.daybook.journal.JournalExtent;
import dev.daybook.journal.Lineage;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;

/** One entry of Ratis's log. {@link Position#after} says what each does. */
sealed interface Proposal {
  /** The lineage that its sender takes to be the current one. */
  Lineage lineage();

  void writeTo(DataOutputStream out) throws IOException;

  static Proposal decode(ByteString entry) throws IOException {
    DataInputStream in = Wire.open(entry);
    int kind = in.readByte();
    Lineage lineage = Wire.readLineage(in);
    return switch (kind) {
      case 'B' ->
          new Begin(lineage, Wire.readLineage(in), in.readUTF(), Position.Founding.readFrom(in));
      case 'R' ->
          new Batch(
              lineage,
              in.readLong(),
              BackendNotes.readFrom(in),
              Wire.readList(in, item -> new BlobPiece(item.readLong(), Wire.readBytes(item))),
              Wire.readList(in, Wire::readBytes),
              in.available());
      case 'D' -> new Dissolve(lineage);
      default -> throw new IOException("an entry of the replication log is of no known kind");
    };
  }

  /** A backend takes over. The founding counts only for the group's first. */
  record Begin(Lineage lineage, Lineage next, String backend, Position.Founding founding)
      implements Proposal {
    @Override
    public void writeTo(DataOutputStream out) throws IOException {
      out.writeByte('B');
      Wire.write(out, lineage);
      Wire.write(out, next);
      out.writeUTF(backend);
      founding.writeTo(out);
    }
  }

  /** Bytes of the files of blobs. A large blob takes several. */
  record BlobPiece(long address, ByteBuffer bytes) {
    long end() {
      return address + bytes.remaining();
    }
  }

  /**
   * One group commit, or a part of a large one.
   *
   * @param padding how many zeros follow; see {@link Tenure#closeBlobsToSharing}
   */
  record Batch(
      Lineage lineage,
      long number,
      BackendNotes notes,
      List<BlobPiece> blobs,
      List<ByteBuffer> records,
      int padding)
      implements Proposal {
    JournalExtent extend(JournalExtent before) {
      return new JournalExtent(
          before.lastSeq() + records.size(),
          blobs.isEmpty() ? before.blobEnd() : blobs.get(blobs.size() - 1).end());
    }

    void copyTo(JournalCopy copy, long afterSeq) throws IOException {
      for (BlobPiece piece : blobs) {
        copy.writeBlobs(piece.address(), piece.bytes().duplicate());
      }
      long seq = afterSeq;
      for (ByteBuffer record : records) {
        copy.append(++seq, lineage, record);
      }
    }

    @Override
    public void writeTo(DataOutputStream out) throws IOException {
      out.writeByte('R');
      Wire.write(out, lineage);
      out.writeLong(number);
      notes.writeTo(out);
      out.writeInt(blobs.size());
      for (BlobPiece piece : blobs) {
        out.writeLong(piece.address());
        Wire.writeBytes(out, piece.bytes());
      }
      out.writeInt(records.size());
      for (ByteBuffer record : records) {
        Wire.writeBytes(out, record);
      }
      out.write(new byte[padding]);
    }
  }

  /** The backend's member leaves with the whole history, and the group ends. */
  record Dissolve(Lineage lineage) implements Proposal {
    @Override
    public void writeTo(DataOutputStream out) throws IOException {
      out.writeByte('D');
      Wire.write(out, lineage);
    }
  }
}
