package dev.daybook.journal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class SnapshotTest extends JournalFixture {
  private Snapshot write(long seq, String... texts) throws IOException {
    return Snapshot.write(
        dir,
        seq,
        seq * 1000,
        chunks -> {
          for (String text : texts) {
            chunks.accept(UTF_8.encode(text));
          }
        });
  }

  private static List<String> chunks(Snapshot snapshot) throws IOException {
    List<String> texts = new ArrayList<>();
    snapshot.read(chunk -> texts.add(UTF_8.decode(chunk).toString()));
    return texts;
  }

  @Test
  void snapshotsAreListedNewestFirstAndReadAsWritten() throws IOException {
    run("a", "b");
    write(1, "old");
    write(2, "head", "", "jobs");

    assertThat(Snapshot.list(dir)).extracting(Snapshot::seq).containsExactly(2L, 1L);
    Snapshot newest = Snapshot.list(dir).get(0);
    assertThat(newest.timeMicros()).isEqualTo(2000);
    assertThat(chunks(newest)).containsExactly("head", "", "jobs");
    assertThat(mode(newest.file())).isEqualTo("rw-r-----");
  }

  @Test
  void anyChangedByteAndAnyTruncationIsNoticed() throws IOException {
    run("a");
    Snapshot snapshot = write(1, "head", "jobs");
    byte[] good = Files.readAllBytes(snapshot.file());

    for (int at = 0; at < good.length; at++) {
      byte[] changed = good.clone();
      changed[at] ^= 0x10;
      Files.write(snapshot.file(), changed);
      assertThatThrownBy(() -> chunks(snapshot)).isInstanceOf(JournalException.class);
      Files.write(snapshot.file(), Arrays.copyOf(good, at));
      assertThatThrownBy(() -> chunks(snapshot)).hasMessageContaining("cut short");
    }
  }

  @Test
  void aNewerFormatIsNamed() throws IOException {
    run("a");
    Snapshot snapshot = write(1, "head");
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(snapshot.file())).order(LITTLE_ENDIAN);
    bytes.put(RecordFormat.VERSION_AT, (byte) 2).putInt(0, RecordFormat.checksum(bytes, 0, 29));
    Files.write(snapshot.file(), bytes.array());

    assertThatThrownBy(() -> chunks(snapshot)).hasMessageContaining("format 2");
  }

  @Test
  void oneFromBeyondARestoredBackupIsRefusedBeforeAndAfterTheFork() throws IOException {
    run("kept", "not in the backup");
    Snapshot snapshot = write(2, "head");
    overwrite(segment(0).records(), offsetOf(segment(0), "not in the backup"), new byte[64]);
    rewindWatermark(1);

    assertThatThrownBy(() -> chunks(snapshot)).hasMessageContaining("not in this journal");
    run("another second record");
    assertThatThrownBy(() -> chunks(snapshot)).hasMessageContaining("not in this journal");
  }

  @Test
  void aWatermarkThatAPowerCutSetBackDoesNotDisownIt() throws IOException {
    run("a", "b");
    Snapshot snapshot = write(2, "head");
    rewindWatermark(1);

    assertThat(chunks(snapshot)).containsExactly("head");
  }

  @Test
  void aFailedOrInterruptedWriteLeavesNothing() throws IOException {
    run("a");
    Snapshot.Content failing =
        chunks -> {
          throw new IOException("No space left on device");
        };
    assertThatThrownBy(() -> Snapshot.write(dir, 1, 0, failing)).hasMessageContaining("No space");
    assertThat(dir.snapshots()).isEmptyDirectory();

    Files.writeString(dir.snapshots().resolve("snapshot.new"), "half");
    run();
    assertThat(dir.snapshots()).isEmptyDirectory();
  }
}
