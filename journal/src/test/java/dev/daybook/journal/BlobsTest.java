package dev.daybook.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BlobsTest extends JournalFixture {
  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  @Test
  void blobsComeBackAndAreStoredOnceByContent() throws IOException {
    try (Journal journal = open()) {
      for (int size : new int[] {0, 1, 5000, Blobs.MAX_BYTES, 2}) {
        byte[] content = new byte[size];
        Arrays.fill(content, (byte) 7);
        BlobRef ref = journal.store(content);
        assertThat(ref.address()).isPositive();
        assertThat(Arrays.mismatch(Blobs.read(dir, ref), content)).isEqualTo(-1);
        assertThat(journal.store(content.clone())).isEqualTo(ref);
      }
      assertThatThrownBy(() -> journal.store(new byte[Blobs.MAX_BYTES + 1]))
          .hasMessageContaining("over the limit");
    }
    assertThat(dir.blobs().toFile().list()).hasSize(3);
  }

  @Test
  void aBlobIsSyncedBeforeTheRecordAfterItCommits() throws IOException {
    try (Journal journal = open()) {
      disk.synced.clear();
      journal.store(bytes("PATH=/bin"));
      commit(journal, "submit");
      assertThat(disk.synced).containsExactly("blobs", "segment");
    }
  }

  @Test
  void aFailedBlobSyncCommitsNothing() throws IOException {
    try (Journal journal = open()) {
      journal.store(bytes("PATH=/bin"));
      disk.failNextSync = true;
      append(journal, "submit");
    }
    assertThat(commits).isEmpty();
    assertThat(failures).hasSize(1);
  }

  @Test
  void theAddressOfABlobLostToAPowerCutIsNotUsedAgain() throws IOException {
    BlobRef lost;
    try (Journal journal = open()) {
      lost = journal.store(bytes("mine"));
    }
    Files.write(Blobs.file(dir, lost.fileNumber()), new byte[0]);

    try (Journal journal = open()) {
      assertThat(journal.store(bytes("yours")).address()).isGreaterThan(lost.address());
    }
    assertThatThrownBy(() -> Blobs.read(dir, lost)).isInstanceOf(JournalException.class);
  }

  @Test
  void aChangedByteOrAWrongReferenceIsNeverReadAsData() throws IOException {
    try (Journal journal = open()) {
      BlobRef ref = journal.store(bytes("TOKEN=secret"));
      assertThatThrownBy(() -> Blobs.read(dir, new BlobRef(ref.address(), ref.checksum() + 1)))
          .isInstanceOf(JournalException.class);

      overwrite(Blobs.file(dir, ref.fileNumber()), Blobs.HEADER_BYTES, bytes("?"));
      assertThatThrownBy(() -> Blobs.read(dir, ref)).hasMessageContaining("content is damaged");
    }
  }

  @Test
  void aFullDiskRefusesABlobAndTheJournalGoesOn() throws IOException {
    try (Journal journal = open()) {
      disk.full = true;
      assertThatThrownBy(() -> journal.store(bytes("script")))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("No space left");
      commit(journal, "a job ended");

      disk.full = false;
      assertThat(Blobs.read(dir, journal.store(bytes("script")))).isEqualTo(bytes("script"));
    }
  }

  private String everyBlobFile() throws IOException {
    StringBuilder text = new StringBuilder();
    for (long number : Blobs.fileNumbers(dir)) {
      text.append(new String(Files.readAllBytes(Blobs.file(dir, number)), UTF_8));
    }
    return text.toString();
  }

  @Test
  void blobsThatNothingRefersToAreErasedAndTheOthersStay() throws IOException {
    try (Journal journal = open()) {
      journal.store(bytes("TOKEN=alone in its file"));
    }
    try (Journal journal = open()) {
      journal.store(bytes("TOKEN=before"));
      BlobRef kept = journal.store(bytes("kept"));
      journal.store(bytes("TOKEN=after"));
      long boundary = journal.closeBlobsToSharing();
      BlobRef later = journal.store(bytes("later"));
      BlobEraser eraser = new BlobEraser(dir);

      eraser.eraseAllBut(Stream.of(kept, kept), boundary);

      assertThat(everyBlobFile()).doesNotContain("TOKEN");
      assertThat(Blobs.fileNumbers(dir)).containsExactly(2L);
      assertThat(Blobs.read(dir, kept)).isEqualTo(bytes("kept"));
      assertThat(Blobs.read(dir, later)).isEqualTo(bytes("later"));
      assertThat(Blobs.read(dir, journal.store(bytes("TOKEN=after"))))
          .isEqualTo(bytes("TOKEN=after"));

      eraser.eraseAllBut(Stream.of(later), journal.closeBlobsToSharing());

      assertThat(everyBlobFile()).contains("later").doesNotContain("kept", "TOKEN");
    }
  }
}
