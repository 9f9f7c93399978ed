package dev.daybook.backend.store;

import dev.daybook.journal.BlobRef;
import dev.daybook.journal.Journal;
import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.event.SecretsRef;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The engine's log, on the Chronicle journal. */
public record JournalLog(Journal journal) implements Log {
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
}
