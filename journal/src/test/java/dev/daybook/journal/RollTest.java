package dev.daybook.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.journal.JournalReader.Mode;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class RollTest extends JournalFixture {
  @Test
  void theWriterGoesOnWhileARollWaitsForTheDisk() throws IOException {
    try (Journal journal = open()) {
      append(journal, "before");
      journal.prepareRoll();
      disk.gate.acquireUninterruptibly();
      journal.roll();
      append(journal, "after");
      assertThat(Segment.list(dir)).hasSize(1);
      assertThat(commits).isEmpty();
      disk.gate.release();
    }
    assertThat(Segment.list(dir)).extracting(Segment::firstSeq).containsExactly(1L, 2L);
    assertThat(readAll(Mode.DURABLE)).containsExactly("before", "after");
  }

  @Test
  void aRollThatNeverFinishedTakesOnlyUnacknowledgedRecordsWithIt() throws IOException {
    try (Journal journal = open()) {
      commit(journal, "safe");
      disk.failNextSync = true;
      journal.roll();
      append(journal, "in the draft");
      eventually(() -> !failures.isEmpty());
    }
    run("next");

    assertThat(readAll(Mode.DURABLE)).containsExactly("safe", "next");
    assertThat(dir.journal()).isDirectoryNotContaining("glob:**/.segment-*");
  }

  @Test
  void aRenamedSegmentGrowsPastChroniclesFirstMapping() throws IOException {
    try (Journal journal = Journal.open(dir, this)) {
      append(journal, "first");
      journal.roll();
      commit(journal, "second");
      for (int i = 0; i < 22; i++) {
        journal.append(ByteBuffer.allocate(Journal.MAX_RECORD_BYTES));
      }
      append(journal, "last");
    }
    try (JournalReader reader = reader(24, Mode.DURABLE)) {
      assertThat(drain(reader)).containsExactly("last");
    }
    assertThat(dir.journal()).isDirectoryNotContaining("glob:**/.segment-*");
  }
}
