package dev.daybook.backend.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.awaitility.Awaitility.await;

import dev.daybook.journal.Journal;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.JournalReader.Mode;
import dev.daybook.journal.JournalRecord;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.port.Log;
import dev.daybook.scheduler.port.LogContract;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

class JournalLogTest extends LogContract implements Journal.Listener {
  private StateDirectory dir;
  private Journal journal;
  private volatile long committed;

  @BeforeEach
  void open(@TempDir Path scratch) throws IOException {
    dir = new StateDirectory(scratch);
    journal = Journal.open(dir, this);
  }

  @AfterEach
  void close() throws IOException {
    journal.close();
  }

  @Override
  public void committed(long seq) {
    committed = seq;
  }

  @Override
  public void failed(IOException cause) {
    throw new UncheckedIOException(cause);
  }

  @Override
  protected Log log() {
    return new JournalLog(journal);
  }

  @Override
  protected long sync() {
    journal.flush();
    await().pollInterval(Duration.ofMillis(2)).until(() -> committed == journal.lastSeq());
    return committed;
  }

  /** Undoes the sync that closing makes, and tears the first lost record, leaving those after. */
  @Override
  protected void crash(int unsyncedSurvivors) throws IOException {
    Path watermark = dir.journal().resolve("watermark");
    byte[] lastSynced = Files.readAllBytes(watermark);
    int kept = durableRecords().size() + unsyncedSurvivors;
    List<ByteBuffer> written = read(Mode.ALL_VALID);
    journal.close();
    Files.write(watermark, lastSynced);
    if (kept < written.size()) {
      erase(written.get(kept));
    }
    committed = kept;
    journal = Journal.open(dir, this);
  }

  private void erase(ByteBuffer payload) throws IOException {
    try (Stream<Path> files = Files.walk(dir.journal())) {
      Path last =
          files
              .filter(path -> path.toString().endsWith(".cq4"))
              .max(Comparator.naturalOrder())
              .orElseThrow();
      String text = ISO_8859_1.decode(payload).toString();
      int offset = Files.readString(last, ISO_8859_1).lastIndexOf(text);
      try (FileChannel file = FileChannel.open(last, WRITE)) {
        file.write(ByteBuffer.allocate(text.length()), offset);
      }
    }
  }

  @Override
  protected List<ByteBuffer> durableRecords() throws IOException {
    return read(Mode.DURABLE);
  }

  private List<ByteBuffer> read(Mode mode) throws IOException {
    List<ByteBuffer> payloads = new ArrayList<>();
    try (JournalReader reader = JournalReader.open(dir, 0, mode)) {
      for (JournalRecord record = reader.next(); record != null; record = reader.next()) {
        ByteBuffer payload = record.payload();
        payloads.add(ByteBuffer.allocate(payload.remaining()).put(payload).flip());
      }
    }
    return payloads;
  }
}
