package dev.daybook.journal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.daybook.journal.Journal.Room;
import dev.daybook.journal.JournalReader.Mode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import org.junit.jupiter.api.Test;

class JournalTest extends JournalFixture {
  @Test
  void recordsOfEverySizeComeBackNumberedFromOne() throws IOException {
    List<ByteBuffer> payloads = new ArrayList<>();
    Random random = new Random(1);
    try (Journal journal = open()) {
      assertThat(journal.lastSeq()).isZero();
      for (int size : new int[] {0, 1, 2, 3, 4, 5, 300_000, Journal.MAX_RECORD_BYTES, 7}) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        payloads.add(ByteBuffer.wrap(bytes));
        assertThat(journal.append(ByteBuffer.wrap(bytes))).isEqualTo(payloads.size());
      }
      assertThatThrownBy(() -> journal.append(ByteBuffer.allocate(Journal.MAX_RECORD_BYTES + 1)))
          .hasMessageContaining("over the limit");
    }
    try (JournalReader reader = reader(0, Mode.DURABLE)) {
      for (int i = 0; i < payloads.size(); i++) {
        assertThat(reader.next()).isEqualTo(new JournalRecord(i + 1, 1, payloads.get(i)));
      }
      assertThat(reader.next()).isNull();
    }
  }

  @Test
  void oneSyncCommitsAllThatGatheredDuringTheLast() throws IOException {
    try (Journal journal = open()) {
      disk.synced.clear();
      disk.gate.acquireUninterruptibly();
      append(journal, "first");
      journal.flush();
      eventually(disk.gate::hasQueuedThreads);
      for (int i = 0; i < 100; i++) {
        append(journal, "later");
        journal.flush();
      }
      List<Long> commitsBeforeSync = List.copyOf(commits);
      disk.gate.release();

      eventually(() -> commits.contains(101L));
      assertThat(commitsBeforeSync).isEmpty();
      assertThat(commits).containsExactly(1L, 101L);
      assertThat(disk.synced).containsExactly("segment", "segment");
    }
  }

  @Test
  void nothingIsCommittedAfterAFailedSync() throws IOException {
    try (Journal journal = open()) {
      commit(journal, "safe");
      disk.failNextSync = true;
      append(journal, "doomed");
      journal.flush();
      eventually(() -> !failures.isEmpty());

      append(journal, "too late");
      journal.roll();
      journal.flush();
      assertThat(journal.room()).isEqualTo(Room.NONE);
    }
    assertThat(commits).containsExactly(1L);
    assertThat(failures).hasSize(1);
    assertThat(readAll(Mode.DURABLE)).containsExactly("safe");
  }

  @Test
  void eachStartRaisesTheEpochAndIdleOnesLeaveNoSegment() throws IOException {
    run("one");
    run();
    run();
    try (Journal journal = open()) {
      assertThat(journal.epoch()).isEqualTo(4);
      assertThat(journal.lastSeq()).isEqualTo(1);
      assertThat(journal.droppedTail()).isEmpty();
    }
    assertThat(Segment.list(dir)).extracting(Segment::epoch).containsExactly(1L, 4L);
  }

  @Test
  void segmentsRollBySizeAndGiveBackTheirReserve() throws IOException {
    try (Journal journal = open()) {
      for (int i = 0; i < 25; i++) {
        append(journal, "x".repeat(100_000));
      }
    }
    run();
    assertThat(Segment.list(dir)).hasSize(4);
    for (int i = 0; i < 3; i++) {
      assertThat(Files.size(segment(i).records())).isLessThan(SMALL.segmentBytes() + 101_000);
    }
    assertThat(readAll(Mode.DURABLE)).hasSize(25);
  }

  @Test
  void aFullDiskLeavesTheReserveThenNothingAndRecoversAlone() throws IOException {
    try (Journal journal = open()) {
      disk.full = true;
      while (journal.room() == Room.PLENTY) {
        append(journal, "x".repeat(100_000));
      }
      assertThat(journal.room()).isEqualTo(Room.RESERVE);
      assertThat(journal.shortage().orElseThrow()).contains("No space left on device");

      commit(journal, "x".repeat(Journal.MAX_RECORD_BYTES));
      assertThat(journal.room()).isEqualTo(Room.NONE);
      assertThatThrownBy(() -> append(journal, "x".repeat(Journal.MAX_RECORD_BYTES)))
          .isInstanceOf(UncheckedIOException.class);

      disk.full = false;
      eventually(() -> journal.room() == Room.PLENTY);
      commit(journal, "again");
      assertThat(readAll(Mode.DURABLE)).hasSize((int) journal.lastSeq()).endsWith("again");
    }
  }

  @Test
  void aRollWithoutRoomStaysInTheOldSegment() throws IOException {
    try (Journal journal = open()) {
      append(journal, "before");
      disk.full = true;
      journal.roll();
      commit(journal, "after");
    }
    assertThat(Segment.list(dir)).hasSize(1);
    assertThat(readAll(Mode.DURABLE)).containsExactly("before", "after");
  }

  @Test
  void oneThreadMayOpenAndAnotherWrite() throws IOException {
    try (Journal journal = open()) {
      append(journal, "here");
      CompletableFuture.runAsync(() -> append(journal, "there")).join();
    }
    assertThat(readAll(Mode.DURABLE)).containsExactly("here", "there");
  }

  @Test
  void aStockTailerReadsWhatTheScanReads() throws IOException {
    run("one", "torn-away");
    rewindWatermark(1);
    overwrite(segment(0).records(), offsetOf(segment(0), "torn-away") + 4, new byte[8]);
    try (Journal journal = open()) {
      IntStream.range(0, 1000).forEach(i -> append(journal, "r".repeat(i % 9) + i));
      journal.roll();
      commit(journal, "x".repeat(Journal.MAX_RECORD_BYTES), "live");

      List<String> tailed = new ArrayList<>();
      for (Segment segment : Segment.list(dir)) {
        tail(segment.directory(), tailed);
      }
      assertThat(tailed).hasSize(1003).isEqualTo(readAll(Mode.DURABLE));
    }
  }

  /** A power cut can leave them so, since a sync covers only the records. */
  @Test
  void aStockTailerNeedsNeitherTheHeaderNorTheIndexToBeUpToDate() throws IOException {
    byte[] whenNew;
    try (Journal journal = open();
        InputStream file = Files.newInputStream(segment(0).records())) {
      whenNew = file.readNBytes(SegmentWriter.CREATION_BYTES);
      IntStream.range(0, 1000).forEach(i -> append(journal, "record " + i));
      commit(journal, "last");
    }
    overwrite(
        segment(0).records(), 0, Arrays.copyOf(whenNew, (int) offsetOf(segment(0), "record 0")));

    List<String> tailed = new ArrayList<>();
    tail(segment(0).directory(), tailed);
    assertThat(tailed).hasSize(1001).isEqualTo(readAll(Mode.DURABLE));
  }

  @Test
  void eachSyncGoesOnFromWhereTheLastEnded() throws IOException {
    try (Journal journal = open()) {
      commit(journal, "the first is synced with the zeros");
      commit(journal, "second");
      commit(journal, "third", "fourth");
      commit(journal, "fifth");
    }
    assertThat(disk.ranges)
        .extracting(
            range -> range.contains("second"),
            range -> range.contains("third") && range.contains("fourth"),
            range -> range.contains("fifth"))
        .containsExactly(
            tuple(true, false, false), tuple(false, true, false), tuple(false, false, true));
  }

  /** Follows docs/journal-format.md, and uses none of the journal's own code. */
  private static void tail(Path segment, List<String> texts) {
    try (ChronicleQueue queue = SingleChronicleQueueBuilder.binary(segment).readOnly(true).build();
        ExcerptTailer tailer = queue.createTailer()) {
      Bytes<?> bytes = Bytes.allocateElasticOnHeap();
      while (tailer.readBytes(bytes.clear())) {
        byte[] record = bytes.toByteArray();
        ByteBuffer header = ByteBuffer.wrap(record).order(LITTLE_ENDIAN);
        CRC32C crc = new CRC32C();
        crc.update(record, 4, record.length - 4);
        assertThat(header.getInt(0)).isEqualTo((int) crc.getValue());
        assertThat(header.get(4)).isEqualTo((byte) 1);
        assertThat(header.getLong(9)).isEqualTo(texts.size() + 1);
        texts.add(new String(record, 17, record.length - 17, UTF_8));
      }
    }
  }
}
