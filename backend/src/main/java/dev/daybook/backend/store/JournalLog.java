package dev.daybook.backend.store;

import dev.daybook.backend.engine.DurableLog;
import dev.daybook.journal.BlobRef;
import dev.daybook.journal.Journal;
import dev.daybook.replication.MemberStatus;
import dev.daybook.statemachine.event.SecretsRef;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** The engine's log, on the Chronicle journal. */
public record JournalLog(Journal journal) implements DurableLog {
  @Override
  public Room room() {
    return switch (journal.room()) {
      case PLENTY -> Room.PLENTY;
      case RESERVE -> Room.RESERVE;
      case NONE -> Room.NONE;
    };
  }

  @Override
  public long append(ByteBuffer payload) {
    return journal.append(payload);
  }

  @Override
  public SecretsRef store(byte[] secrets) throws IOException {
    BlobRef ref = journal.store(secrets);
    return new SecretsRef(ref.address(), ref.checksum());
  }

  @Override
  public long lastSeq() {
    return journal.lastSeq();
  }

  @Override
  public void flush(long ticket) {
    journal.flush();
  }

  /** The lock on the directory keeps it this backend's. */
  @Override
  public long confirmed() {
    return Long.MAX_VALUE;
  }

  @Override
  public Optional<String> shortage() {
    return journal.shortage();
  }

  @Override
  public void roll() {
    journal.roll();
  }

  @Override
  public long closeBlobsToSharing() {
    return journal.closeBlobsToSharing();
  }

  @Override
  public List<MemberStatus> members() {
    return List.of();
  }
}
