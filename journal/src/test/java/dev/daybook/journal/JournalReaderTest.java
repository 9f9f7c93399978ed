package dev.daybook.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.journal.JournalReader.Mode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JournalReaderTest extends JournalFixture {
  @Test
  void aFollowerStartsBeforeTheJournalAndCrossesRollsAndRestarts() throws IOException {
    try (JournalReader follower = reader(0, Mode.DURABLE)) {
      assertThat(follower.next()).isNull();
      assertThat(dir.root()).doesNotExist();
      assertThat(JournalReader.exists(dir)).isFalse();
      try (Journal journal = open()) {
        commit(journal, "a");
        assertThat(drain(follower)).containsExactly("a");
        append(journal, "b");
        journal.roll();
        commit(journal, "c");
        assertThat(drain(follower)).containsExactly("b", "c");
      }
      run();
      assertThat(follower.next()).isNull();
      run("d");
      assertThat(follower.next()).isEqualTo(new JournalRecord(4, 3, UTF_8.encode("d")));
    }
  }

  @Test
  void aFollowerNeverSeesARecordThatRecoveryDrops() throws IOException {
    run("synced", "lost in the crash");
    rewindWatermark(1);
    assertThat(readAll(Mode.ALL_VALID)).hasSize(2);
    try (JournalReader follower = reader(0, Mode.DURABLE)) {
      assertThat(drain(follower)).containsExactly("synced");

      overwrite(segment(0).records(), offsetOf(segment(0), "lost in the crash"), new byte[4]);
      run("its replacement");

      assertThat(drain(follower)).containsExactly("its replacement");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFollowerRacingTheWriterGetsEveryRecordOnce(Mode mode) throws IOException {
    List<String> expected =
        IntStream.range(0, 20_000).mapToObj(i -> i + "x".repeat(i % 300)).toList();
    CompletableFuture<Void> writing =
        CompletableFuture.runAsync(
            () -> {
              writeInBatches(expected.subList(0, 10_000));
              writeInBatches(expected.subList(10_000, 20_000));
            });
    List<String> seen = new ArrayList<>();
    try (JournalReader follower = reader(0, mode)) {
      while (!writing.isDone()) {
        seen.addAll(drain(follower));
      }
      writing.join();
      seen.addAll(drain(follower));
    }
    assertThat(seen).isEqualTo(expected);
  }

  private void writeInBatches(List<String> texts) {
    try (Journal journal = open()) {
      for (int i = 0; i < texts.size(); i += 100) {
        append(journal, texts.subList(i, i + 100).toArray(String[]::new));
        journal.flush();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void aReaderResumesAfterAnyRecordAndNeedsNoEarlierSegment() throws IOException {
    run("a", "b");
    run("c", "d", "e");
    List<String> all = List.of("a", "b", "c", "d", "e");
    for (int after = 0; after <= all.size(); after++) {
      try (JournalReader reader = reader(after, Mode.DURABLE)) {
        assertThat(drain(reader)).isEqualTo(all.subList(after, all.size()));
      }
    }
    segment(0).delete();
    try (JournalReader reader = reader(2, Mode.DURABLE)) {
      assertThat(drain(reader)).containsExactly("c", "d", "e");
    }
    assertThatThrownBy(() -> readAll(Mode.DURABLE))
        .hasMessageContainingAll("missing", "records 1 to 2");
  }

  @Test
  void aGapBetweenSegmentsIsNamed() throws IOException {
    run("a");
    run("b", "c");
    run("d");
    segment(1).delete();

    assertThatThrownBy(() -> readAll(Mode.ALL_VALID))
        .isInstanceOf(JournalException.class)
        .hasMessageContainingAll(segment(0).directory().toString(), "missing", "records 2 to 3");
  }

  @Test
  void theHistoryIdShowsWhereARestoredBackupForked() throws IOException {
    StateDirectory backup = new StateDirectory(scratch.resolve("backup"));
    try (Journal journal = open()) {
      commit(journal, "shared");
      Files.createDirectory(backup.root());
      try (Stream<Path> paths = Files.walk(dir.journal())) {
        for (Path path : paths.toList()) {
          Files.copy(path, backup.root().resolve(dir.root().relativize(path)));
        }
      }
      append(journal, "original");
    }
    try (Journal restored = Journal.open(backup, this)) {
      append(restored, "fork");
    }
    assertThat(historyId(backup, 1)).isEqualTo(historyId(dir, 1));
    assertThat(historyId(backup, 2)).isNotEqualTo(historyId(dir, 2));
  }

  private static long historyId(StateDirectory dir, long seq) throws IOException {
    try (JournalReader reader = JournalReader.open(dir, seq - 1, Mode.DURABLE)) {
      assertThat(reader.next()).isNotNull();
      return reader.historyId();
    }
  }

  @Test
  void readingNeedsNeitherChronicleNorAnyOtherLibrary() throws Exception {
    run("a");
    URL[] journalAlone = {JournalReader.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader loader =
        new URLClassLoader(journalAlone, ClassLoader.getPlatformClassLoader())) {
      Class<?> dirType = loader.loadClass(StateDirectory.class.getName());
      Class<?> modeType = loader.loadClass(Mode.class.getName());
      Class<?> readerType = loader.loadClass(JournalReader.class.getName());
      Object isolatedDir = dirType.getConstructor(Path.class).newInstance(dir.root());
      Object mode = modeType.getField("DURABLE").get(null);
      try (AutoCloseable reader =
          (AutoCloseable)
              readerType
                  .getMethod("open", dirType, long.class, modeType)
                  .invoke(null, isolatedDir, 0, mode)) {
        assertThat(readerType.getMethod("next").invoke(reader)).asString().contains("seq=1");
      }
    }
  }
}
