package dev.daybook.backend.repair;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;

import dev.daybook.journal.Snapshot;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Progress;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.tail.Cursor;
import dev.daybook.replay.tail.EventTail;
import dev.daybook.replay.tail.JournalEvent;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.State;
import dev.daybook.statemachine.state.StateCodec;
import dev.daybook.statemachine.state.StateCut;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** A state directory on real files, with ways to look at it and to damage it. */
record Site(StateDirectory dir) {
  static final Progress UNWATCHED = (seq, total) -> {};

  /** Where a record's checksum is, and how many bytes the record has. */
  record Place(Path file, int offset, int length) {}

  static Site at(Path root) {
    return new Site(new StateDirectory(root));
  }

  RunningBackend start() throws IOException {
    return RunningBackend.on(dir);
  }

  VerificationResult verify() throws IOException {
    return Verification.of(dir, UNWATCHED);
  }

  Salvage.Report salvageTo(Site copy) throws IOException {
    Timestamp now = Timestamp.ofSeconds(System.currentTimeMillis() / 1000.0);
    return Salvage.of(dir, copy.dir.root(), now, UNWATCHED);
  }

  Backup backUpTo(Site copy) throws IOException {
    return Backup.take(dir, copy.dir.root(), UNWATCHED);
  }

  State state() throws IOException {
    return Rebuild.of(dir, Until.END).state();
  }

  String digest() throws IOException {
    return StateCodec.digest(state().cut());
  }

  StateCut stateAt(long seq) throws IOException {
    return Rebuild.of(dir, Until.seq(seq)).state().cut();
  }

  Snapshot snapshot(long seq, StateCut cut) throws IOException {
    return Snapshot.write(
        dir, seq, cut.time().micros(), chunks -> StateCodec.write(cut, chunks::accept));
  }

  List<JournalEvent> eventsAfter(@Nullable Cursor cursor) throws IOException {
    List<JournalEvent> events = new ArrayList<>();
    try (EventTail tail = EventTail.open(dir, cursor)) {
      for (JournalEvent event = tail.next(); event != null; event = tail.next()) {
        events.add(event);
      }
    }
    return events;
  }

  Cursor lastCursor() throws IOException {
    List<JournalEvent> events = eventsAfter(null);
    return events.get(events.size() - 1).cursor();
  }

  /** The record with a job's first event of some name. */
  long seqOf(JobId id, String name) throws IOException {
    return eventsAfter(null).stream()
        .filter(event -> event.entry() instanceof Entry.OfJob of && of.id().equals(id))
        .filter(event -> event.entry().event().eventName().equals(name))
        .findFirst()
        .orElseThrow()
        .cursor()
        .seq();
  }

  List<Path> files() throws IOException {
    try (Stream<Path> tree = Files.walk(dir.root())) {
      return tree.filter(Files::isRegularFile).sorted().toList();
    }
  }

  List<Path> segments() throws IOException {
    return files().stream().filter(file -> file.toString().endsWith(".cq4")).toList();
  }

  Path watermark() {
    return dir.journal().resolve("watermark");
  }

  /** Each file's checksum, to show that nothing changed. A refused start may write the lock. */
  Map<Path, Integer> fingerprint() throws IOException {
    Map<Path, Integer> sums = new TreeMap<>();
    for (Path file : files()) {
      sums.put(file, Arrays.hashCode(Files.readAllBytes(file)));
    }
    sums.remove(dir.root().resolve("lock"));
    return sums;
  }

  Site copyTo(Path root) throws IOException {
    try (Stream<Path> tree = Files.walk(dir.root())) {
      for (Path path : tree.toList()) {
        Files.copy(path, root.resolve(dir.root().relativize(path)));
      }
    }
    return at(root);
  }

  /** Finds every record by the published format alone. */
  TreeMap<Long, Place> places() throws IOException {
    TreeMap<Long, Place> places = new TreeMap<>();
    for (Path file : segments()) {
      ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(LITTLE_ENDIAN);
      for (int at = 0; bytes.getInt(at) > 0; ) {
        int length = bytes.getInt(at) & 0x3fff_ffff;
        if (length == bytes.getInt(at)) {
          places.put(bytes.getLong(at + 4 + 9), new Place(file, at + 4, length));
        }
        at += 4 + ((length + 3) & ~3);
      }
    }
    return places;
  }

  Place place(long seq) throws IOException {
    return requireNonNull(places().get(seq));
  }

  void destroyRecords(long firstSeq, long lastSeq) throws IOException {
    for (Place place : places().subMap(firstSeq, lastSeq + 1).values()) {
      overwrite(place.file(), place.offset(), new byte[place.length()]);
    }
  }

  /** Changes one byte of a record or the watermark, and makes its checksum right again. */
  static void rewrite(Place place, int index, int value) throws IOException {
    byte[] file = Files.readAllBytes(place.file());
    file[place.offset() + index] = (byte) value;
    CRC32C crc = new CRC32C();
    crc.update(file, place.offset() + 4, place.length() - 4);
    ByteBuffer.wrap(file).order(LITTLE_ENDIAN).putInt(place.offset(), (int) crc.getValue());
    Files.write(place.file(), file);
  }

  static void overwrite(Path path, long offset, byte[] bytes) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      file.seek(offset);
      file.write(bytes);
    }
  }

  static void removeSegment(Path records) throws IOException {
    Files.delete(records);
    Files.delete(records.resolveSibling("metadata.cq4t"));
    Files.delete(requireNonNull(records.getParent()));
  }
}
