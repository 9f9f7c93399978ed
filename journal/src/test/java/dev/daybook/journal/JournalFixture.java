package dev.daybook.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.daybook.journal.JournalReader.Mode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A scratch state directory, and the words that the journal's tests are told in. */
abstract class JournalFixture implements Journal.Listener {
  static final SegmentSizes SMALL = new SegmentSizes(1 << 20, 1 << 10, 6 << 20);

  @TempDir Path scratch;
  StateDirectory dir;
  final FaultyDisk disk = new FaultyDisk();
  final List<Long> commits = new CopyOnWriteArrayList<>();
  final List<IOException> failures = new CopyOnWriteArrayList<>();

  @BeforeEach
  void nameStateDirectory() {
    dir = new StateDirectory(scratch.resolve("state"));
  }

  @Override
  public void committed(long seq) {
    commits.add(seq);
  }

  @Override
  public void failed(IOException cause) {
    failures.add(cause);
  }

  Journal open() throws IOException {
    return Journal.open(dir, this, () -> {}, disk, SMALL);
  }

  static void append(Journal journal, String... texts) {
    for (String text : texts) {
      journal.append(UTF_8.encode(text));
    }
  }

  void commit(Journal journal, String... texts) {
    append(journal, texts);
    journal.flush();
    eventually(() -> commits.contains(journal.lastSeq()));
  }

  /** One whole run of a writer. */
  void run(String... texts) throws IOException {
    try (Journal journal = open()) {
      append(journal, texts);
    }
  }

  static void eventually(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofSeconds(60))
        .until(condition);
  }

  JournalReader reader(long afterSeq, Mode mode) throws IOException {
    return JournalReader.open(dir, afterSeq, mode);
  }

  static List<String> drain(JournalReader reader) throws IOException {
    List<String> texts = new ArrayList<>();
    for (JournalRecord record = reader.next(); record != null; record = reader.next()) {
      texts.add(UTF_8.decode(record.payload()).toString());
    }
    return texts;
  }

  List<String> readAll(Mode mode) throws IOException {
    try (JournalReader reader = reader(0, mode)) {
      return drain(reader);
    }
  }

  Segment segment(int index) throws IOException {
    return Segment.list(dir).get(index);
  }

  /** Where a record's document starts, given a payload whose text is unique in the segment. */
  static long offsetOf(Segment segment, String text) throws IOException {
    String bytes = Files.readString(segment.records(), ISO_8859_1);
    assertThat(bytes.indexOf(text)).isPositive();
    return (long) bytes.indexOf(text) - RecordFormat.PAYLOAD_AT - RecordFormat.WORD_BYTES;
  }

  static void overwrite(Path path, long offset, byte[] bytes) throws IOException {
    try (FileChannel file = FileChannel.open(path, WRITE)) {
      Disk.REAL.write(file, ByteBuffer.wrap(bytes), offset);
    }
  }

  /** As if the writer had died before it synced anything after this record. */
  void rewindWatermark(long seq) throws IOException {
    try (FileChannel file = FileChannel.open(dir.watermark(), WRITE)) {
      new Watermark(Watermark.read(dir).epoch(), seq).writeTo(file, Disk.REAL);
    }
  }

  /** Every path in the state directory, with a hash of its content. */
  Map<Path, Integer> fingerprint() throws IOException {
    Map<Path, Integer> hashes = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(dir.root())) {
      for (Path path : paths.toList()) {
        hashes.put(path, Files.isDirectory(path) ? 0 : Arrays.hashCode(Files.readAllBytes(path)));
      }
    }
    return hashes;
  }

  static String mode(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }
}
