package dev.daybook.replication;

import dev.daybook.journal.JournalCopy;
import dev.daybook.journal.Lineage;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.ratis.protocol.RaftPeer;

/**
 * Fetches what a copy lacks, and Ratis's log no longer has, from another member's state directory.
 * Blobs and snapshots come before the records that rest on them, so it may stop at any point.
 */
record CatchUp(Peers peers, RaftPeer source, JournalCopy copy) {
  /** The other member failed, and the copy did not. */
  static final class SourceLost extends IOException {
    private static final long serialVersionUID = 1;

    SourceLost(IOException cause) {
      super(cause.getMessage(), cause);
    }
  }

  void to(MemberReport report) throws IOException {
    fetchBlobs(report.held().blobEnd());
    boolean skips = copy.extent().lastSeq() + 1 < report.firstSeq();
    fetchSnapshots(skips);
    long seq = skips ? report.firstSeq() - 1 : copy.extent().lastSeq();
    while (seq < report.held().lastSeq()) {
      DataInputStream records = ask(DirectAnswers.RECORDS, seq, report.held().lastSeq());
      while (records.available() > 0) {
        Lineage lineage = Wire.readLineage(records);
        if (copy.extent().lastSeq() < seq) {
          copy.skipTo(seq + 1, lineage);
        }
        copy.append(++seq, lineage, Wire.readBytes(records));
      }
      copy.flush();
    }
  }

  private void fetchBlobs(long end) throws IOException {
    DataInputStream piece = ask(DirectAnswers.BLOBS, copy.firstDoubtfulBlob(), end);
    while (piece.available() > 0) {
      Proposal.BlobPiece blobs = new Proposal.BlobPiece(piece.readLong(), Wire.readBytes(piece));
      copy.writeBlobs(blobs.address(), blobs.bytes().duplicate());
      piece = ask(DirectAnswers.BLOBS, blobs.end(), end);
    }
    copy.syncBlobs();
  }

  private void fetchSnapshots(boolean forRemovedRecords) throws IOException {
    DataInputStream names =
        ask(
            out -> {
              out.writeByte(DirectAnswers.SNAPSHOT_FILES);
              out.writeBoolean(forRemovedRecords);
            });
    while (names.available() > 0) {
      String name = names.readUTF();
      copy.addSnapshotFile(
          name,
          file -> {
            long offset = 0;
            for (ByteBuffer piece = pieceOf(name, 0);
                piece.hasRemaining();
                piece = pieceOf(name, offset)) {
              offset += piece.remaining();
              file.accept(piece);
            }
          });
    }
  }

  private ByteBuffer pieceOf(String name, long offset) throws IOException {
    return Wire.readBytes(
        ask(
            out -> {
              out.writeByte(DirectAnswers.SNAPSHOT_FILE);
              out.writeUTF(name);
              out.writeLong(offset);
            }));
  }

  private DataInputStream ask(int question, long from, long to) throws SourceLost {
    return ask(
        out -> {
          out.writeByte(question);
          out.writeLong(from);
          out.writeLong(to);
        });
  }

  private DataInputStream ask(Wire.Writing question) throws SourceLost {
    try {
      return peers.ask(source, question);
    } catch (IOException e) {
      throw new SourceLost(e);
    }
  }
}
