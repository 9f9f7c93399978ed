package dev.daybook.replication;

import dev.daybook.journal.JournalExtent;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.ratis.protocol.RaftPeer;

/**
 * What a member says of itself.
 *
 * @param historyId that of the {@link Position.Founding} that its records go back to
 * @param held what its state directory holds, with the records durable
 * @param firstSeq the oldest record that it keeps
 * @param isBackend whether a backend is running on it
 */
record MemberReport(long historyId, JournalExtent held, long firstSeq, boolean isBackend) {
  void writeTo(DataOutputStream out) throws IOException {
    out.writeLong(historyId);
    Wire.write(out, held);
    out.writeLong(firstSeq);
    out.writeBoolean(isBackend);
  }

  static MemberReport from(Peers peers, RaftPeer peer) throws IOException {
    DataInputStream in = peers.ask(peer, out -> out.writeByte(DirectAnswers.REPORT));
    return new MemberReport(in.readLong(), Wire.readExtent(in), in.readLong(), in.readBoolean());
  }
}
