package dev.daybook.journal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.journal.JournalReader.Mode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RecoveryTest extends JournalFixture {
  enum Damage {
    CHANGED_BYTE(22, new byte[] {'?'}),
    LOST_WORD(0, new byte[4]),
    INCOMPLETE_WORD(3, new byte[] {(byte) 0x80}),
    HUGE_LENGTH(3, new byte[] {0x3f}),
    TAKEN_FOR_METADATA(3, new byte[] {0x40}),
    ZEROED_PAGES(0, new byte[8192]);

    private final int offset;

    @SuppressWarnings("ImmutableEnumChecker")
    private final byte[] bytes;

    Damage(int offset, byte[] bytes) {
      this.offset = offset;
      this.bytes = bytes;
    }
  }

  private static final String LONG = "x".repeat(10_000);

  private long damage(String record, Damage damage) throws IOException {
    long offset = offsetOf(segment(0), record);
    overwrite(segment(0).records(), offset + damage.offset, damage.bytes);
    return offset;
  }

  private void assertRefusedUntouched(String... phrases) throws IOException {
    Map<Path, Integer> before = fingerprint();
    assertThatThrownBy(this::open)
        .isInstanceOf(JournalException.class)
        .hasMessageContainingAll(phrases)
        .hasMessageNotContaining("\n");
    assertThatThrownBy(() -> readAll(Mode.DURABLE)).hasMessageContainingAll(phrases);
    assertThatThrownBy(() -> readAll(Mode.ALL_VALID)).hasMessageContainingAll(phrases);
    assertThat(fingerprint()).isEqualTo(before);
  }

  @ParameterizedTest
  @EnumSource
  void damagePastTheWatermarkIsATornTail(Damage damage) throws IOException {
    run("synced", "unsynced", "torn-away", LONG, "valid but later");
    rewindWatermark(1);
    damage("torn-away", damage);

    try (Journal journal = open()) {
      assertThat(journal.lastSeq()).isEqualTo(2);
      assertThat(journal.droppedTail().orElseThrow()).contains("torn tail", "after record 2");
      assertThat(readAll(Mode.DURABLE)).containsExactly("synced", "unsynced");
      append(journal, "next");
    }
    assertThat(readAll(Mode.ALL_VALID)).containsExactly("synced", "unsynced", "next");
  }

  @ParameterizedTest
  @EnumSource
  void damageUnderTheWatermarkStopsTheStart(Damage damage) throws IOException {
    run("fine", "damaged", LONG, "last");
    damage("damaged", damage);

    assertRefusedUntouched(segment(0).directory().toString(), "at offset ", "records 2 to 4");
  }

  @Test
  void theErrorGivesTheOffsetOfTheDamagedRecord() throws IOException {
    run("fine", "damaged");
    long offset = damage("damaged", Damage.CHANGED_BYTE);

    assertRefusedUntouched("offset " + offset + " (a wrong checksum)");
  }

  @Test
  void aStartScansOnlyTheLastSegmentAndAReplayCanRefuseIt() throws IOException {
    run("damaged");
    run("later");
    damage("damaged", Damage.CHANGED_BYTE);
    Map<Path, Integer> before = fingerprint();

    assertThatThrownBy(() -> Journal.open(dir, this, () -> readAll(Mode.ALL_VALID)))
        .hasMessageContaining("records 1 to 1");
    assertThat(fingerprint()).isEqualTo(before);
    try (Journal journal = open()) {
      assertThat(journal.lastSeq()).isEqualTo(2);
    }
  }

  @Test
  void aMissingLastSegmentStopsTheStart() throws IOException {
    run("one");
    run("two", "three");
    segment(1).delete();
    assertRefusedUntouched("is missing", "records 2 to 3");

    segment(0).delete();
    assertRefusedUntouched("is missing", "records 1 to 3");
  }

  @Test
  void aMissingWatermarkStopsTheStart() throws IOException {
    run("one");
    Files.delete(dir.watermark());

    assertRefusedUntouched("watermark is missing or damaged");
  }

  @Test
  void aNewerJournalIsRefusedByName() throws IOException {
    run("one");
    overwrite(dir.watermark(), 0, inFormatTwo(""));

    assertRefusedUntouched("format 2", "use a newer Daybook");
  }

  @Test
  void aNewerRecordIsNeverTakenForATornTail() throws IOException {
    run("from the future");
    rewindWatermark(0);
    overwrite(
        segment(0).records(),
        offsetOf(segment(0), "from the future") + 4,
        inFormatTwo("from the future"));

    assertThatThrownBy(this::open).hasMessageContainingAll("record 1", "format 2");
  }

  private static byte[] inFormatTwo(String text) {
    ByteBuffer record =
        ByteBuffer.allocate(RecordFormat.PAYLOAD_AT + text.length()).order(LITTLE_ENDIAN);
    int length = RecordFormat.encode(record, 1, 1, UTF_8.encode(text));
    record.put(RecordFormat.VERSION_AT, (byte) 2);
    return record.putInt(0, RecordFormat.checksum(record, 0, length)).array();
  }

  @Test
  void aCrashWhileCreatingASegmentLosesNothing() throws IOException {
    run("one");
    Files.createDirectory(Segment.of(dir, Lineage.fresh(1), 2).directory());

    run("two");

    assertThat(readAll(Mode.DURABLE)).containsExactly("one", "two");
    assertThat(Segment.list(dir)).hasSize(2);
  }

  @Test
  void aCrashBeforeARollSealsTheOldSegmentStillFreesItsReserve() throws IOException {
    run("one");
    Files.createDirectory(Segment.of(dir, Lineage.fresh(1), 2).directory());

    run();

    assertThat(Files.size(segment(0).records())).isLessThan(100_000);
  }
}
