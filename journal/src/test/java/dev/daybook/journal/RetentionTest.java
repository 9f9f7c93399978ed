package dev.daybook.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.journal.JournalReader.Mode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Day N has record N, in a segment of its own, and ends with a snapshot. */
class RetentionTest extends JournalFixture {
  private static final long DAY_MICROS = 86_400_000_000L;

  private Snapshot day(Journal journal, int snapshotBytes) throws IOException {
    commit(journal, "day " + (journal.lastSeq() + 1));
    journal.roll();
    long seq = journal.lastSeq();
    eventually(() -> Segment.list(dir).stream().anyMatch(each -> each.firstSeq() > seq));
    return Snapshot.write(
        dir, seq, seq * DAY_MICROS, out -> out.accept(ByteBuffer.allocate(snapshotBytes)));
  }

  private void days(Journal journal, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      day(journal, 10);
    }
  }

  private void retain(Journal journal, int days, long bytes) throws IOException {
    new Retention(dir, journal, Duration.ofDays(days), bytes, seq -> {})
        .apply(journal.lastSeq() * DAY_MICROS, (journal.lastSeq() - days) * DAY_MICROS);
  }

  private List<Long> snapshots() throws IOException {
    return Snapshot.list(dir).stream().map(Snapshot::seq).sorted().toList();
  }

  @Test
  void withoutLimitsHistoryStaysAndLargeSnapshotsAreThinned() throws IOException {
    try (Journal journal = open()) {
      day(journal, 10);
      int fourSegments = (int) Files.size(segment(0).records()) * 4;
      for (int i = 0; i < 7; i++) {
        day(journal, fourSegments - 1000);
        retain(journal, 0, 0);
      }
    }
    assertThat(snapshots()).containsExactly(1L, 3L, 5L, 6L, 7L, 8L);
    assertThat(readAll(Mode.DURABLE)).hasSize(8);
  }

  @Test
  void anAgeLimitKeepsAllThatIsYoungerAndTellsAReaderThatItOvertakes() throws IOException {
    try (Journal journal = open()) {
      days(journal, 6);
      try (JournalReader slow = reader(0, Mode.DURABLE)) {
        assertThat(slow.next()).isNotNull();
        retain(journal, 2, 0);
        assertThatThrownBy(slow::next)
            .hasMessage("record 2 is no longer kept: the journal now begins at record 4");
      }
    }
    assertThat(snapshots()).containsExactly(4L, 5L, 6L);
    run("after a restart");
    try (JournalReader reader = reader(JournalReader.firstSeq(dir) - 1, Mode.DURABLE)) {
      assertThat(drain(reader)).containsExactly("day 4", "day 5", "day 6", "after a restart");
    }
  }

  @Test
  void aSizeLimitRemovesNoMoreThanItMustAndNeverTheFallback() throws IOException {
    try (Journal journal = open()) {
      days(journal, 5);
      long limit = journal.usedBytes() - 1;
      retain(journal, 0, limit);
      assertThat(journal.usedBytes()).isLessThanOrEqualTo(limit);
      assertThat(JournalReader.firstSeq(dir)).isEqualTo(2);

      retain(journal, 0, 1);
      assertThat(snapshots()).containsExactly(4L, 5L);
      assertThat(JournalReader.firstSeq(dir)).isEqualTo(4);
    }
  }

  @Test
  void aDamagedSnapshotCountsNeitherAsTheBaseNorAsTheOneAfterIt() throws IOException {
    try (Journal journal = open()) {
      days(journal, 3);
      overwrite(day(journal, 10).file(), 40, new byte[] {1});
      retain(journal, 0, 1);
    }
    assertThat(snapshots()).containsExactly(2L, 3L, 4L);
  }

  @Test
  void aLostOldestSegmentDoesNotPassForRetention() throws IOException {
    try (Journal journal = open()) {
      days(journal, 6);
      retain(journal, 4, 0);
      assertThat(JournalReader.lostBeginning(dir)).isEmpty();

      segment(0).delete();

      assertThat(JournalReader.firstSeq(dir)).isEqualTo(2);
      assertThat(JournalReader.lostBeginning(dir).orElseThrow())
          .contains("records 2 to 2 cannot be read");
    }
  }

  @Test
  void aRemovalThatACrashInterruptedIsFinishedAfterTheNextStart() throws IOException {
    try (Journal journal = open()) {
      days(journal, 4);
    }
    Path halfRemoved = Files.move(segment(0).directory(), dir.journal().resolve(".segment-1"));

    try (Journal journal = open()) {
      assertThat(halfRemoved).doesNotExist();
      retain(journal, 0, 1);
    }
    assertThat(snapshots()).containsExactly(3L, 4L);
    assertThat(JournalReader.firstSeq(dir)).isEqualTo(3);
  }
}
