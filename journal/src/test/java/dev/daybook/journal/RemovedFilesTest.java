package dev.daybook.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A writer whose files are taken away commits nothing more. */
class RemovedFilesTest extends JournalFixture {

  @ParameterizedTest
  @ValueSource(
      strings = {"journal", "journal/watermark", "lock", "blobs", "blobs/0000000001.blobs"})
  void aRecordIsNotCommittedOnceAFileIsGone(String name) throws IOException {
    Journal journal = open();
    journal.store(new byte[1]);
    commit(journal, "kept");
    append(journal, "lost");
    commits.clear();

    Files.move(dir.root().resolve(name), dir.root().resolve("elsewhere"));
    journal.close();

    assertThat(commits).isEmpty();
    assertThat(failures).singleElement().asString().contains("was removed while in use");
  }

  @Test
  void anIdleWriterNoticesThatAnotherFileHasTakenItsLocksPlace() throws IOException {
    try (Journal journal = open()) {
      journal.checkFiles();
      assertThat(journal.room()).isEqualTo(Journal.Room.PLENTY);

      Files.delete(dir.lock());
      Files.createFile(dir.lock());
      journal.checkFiles();

      assertThat(journal.room()).isEqualTo(Journal.Room.NONE);
    }
    assertThat(failures).singleElement().asString().contains("lock was replaced while in use");
  }
}
