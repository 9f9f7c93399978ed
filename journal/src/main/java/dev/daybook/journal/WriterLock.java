package dev.daybook.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;

/** Admits one writer to a state directory. The kernel releases it when the process dies. */
final class WriterLock implements Closeable {
  /** The holder's note is overwritten in place, which a full disk allows. */
  private static final int NOTE_BYTES = 256;

  /**
   * Closing any descriptor of a file drops the process's lock on it, so a rival here must not open
   * it.
   */
  private static final Map<Path, String> HELD_HERE = new HashMap<>();

  private final Path path;
  private final FileChannel file;

  private WriterLock(Path path, FileChannel file) {
    this.path = path;
    this.file = file;
  }

  static WriterLock acquire(StateDirectory dir) throws IOException {
    Path path = new StateDirectory(dir.root().toRealPath()).lock();
    synchronized (HELD_HERE) {
      String rival = HELD_HERE.get(path);
      if (rival != null) {
        throw inUse(dir, rival);
      }
      // Owner-only, because whoever can read the file can lock it and so prevent a start.
      FileChannel file = FileAccess.OWNER.open(path);
      try {
        if (file.tryLock() == null) {
          throw inUse(dir, Files.readString(path).strip());
        }
        String holder = describeThisProcess();
        writeNote(file, holder);
        HELD_HERE.put(path, holder);
        return new WriterLock(path, file);
      } catch (IOException e) {
        file.close();
        throw e;
      }
    }
  }

  OpenFile file() throws IOException {
    return OpenFile.at(path);
  }

  private static String describeThisProcess() throws IOException {
    // The kernel's own name: InetAddress would ask a name server.
    String host = Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).get(0);
    return "pid %s on host %s, started %s"
        .formatted(
            ProcessHandle.current().pid(), host, Instant.now().truncatedTo(ChronoUnit.SECONDS));
  }

  private static void writeNote(FileChannel file, String note) throws IOException {
    String line = note + " ".repeat(NOTE_BYTES - 1 - note.length()) + "\n";
    Disk.REAL.write(file, UTF_8.encode(line), 0);
  }

  private static JournalException inUse(StateDirectory dir, String holder) {
    return new JournalException(
        "%s is in use by %s; stop that process or choose another state directory"
            .formatted(
                dir.root(), holder.isEmpty() ? "a process that is starting or stopping" : holder));
  }

  @Override
  public void close() throws IOException {
    synchronized (HELD_HERE) {
      if (!file.isOpen()) {
        return;
      }
      HELD_HERE.remove(path);
      try (file) {
        writeNote(file, "");
      }
    }
  }
}
