package dev.daybook.backend.standalone.process;

import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Bounds the output that the spool keeps of each user. A file counts each user's bytes. Their jobs'
 * shells add to it and stop at the limit, with or without the daemon, which takes off what it
 * removes. Any thread may call it.
 */
final class OutputQuota {
  private static final VarHandle COUNTER =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  /** The journal's reserve, its next segment's, and as much again. */
  private static final long LEAST_RESERVED_BYTES = 48 << 20;

  private static final long MOST_RESERVED_BYTES = 1L << 30;

  private final Path root;
  private final LongSupplier configuredBytes;
  private final long diskBytes;
  private final Map<Long, MappedByteBuffer> counters = new HashMap<>();

  /** The configured quota is 0 if there is none, which means a tenth of the disk. */
  OutputQuota(Path root, LongSupplier configuredBytes) {
    this.root = root;
    this.configuredBytes = configuredBytes;
    this.diskBytes = root.toFile().getTotalSpace();
  }

  long limitBytes() {
    long configured = configuredBytes.getAsLong();
    return configured > 0 ? configured : diskBytes / 10;
  }

  /** The free space that nobody's output may take. */
  long reservedBytes() {
    return Math.max(LEAST_RESERVED_BYTES, Math.min(MOST_RESERVED_BYTES, diskBytes / 20));
  }

  /** The file that counts a user's bytes. */
  Path counterOf(long userid) throws IOException {
    map(userid);
    return fileOf(userid);
  }

  private Path fileOf(long userid) {
    return root.resolve("quota").resolve(Long.toString(userid));
  }

  private synchronized MappedByteBuffer map(long userid) throws IOException {
    MappedByteBuffer counter = counters.get(userid);
    if (counter == null) {
      Files.createDirectories(root.resolve("quota"));
      try (FileChannel file =
          FileChannel.open(
              fileOf(userid),
              StandardOpenOption.CREATE,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE)) {
        // A real write takes the room, without which a full disk would be a fatal signal.
        if (file.size() < Long.BYTES) {
          file.write(ByteBuffer.allocate(Long.BYTES), 0);
        }
        counter = file.map(FileChannel.MapMode.READ_WRITE, 0, Long.BYTES);
      }
      counters.put(userid, counter);
    }
    return counter;
  }

  /** Removes an ended job's output, and gives its user the room back. */
  void removeOutput(Spool spool) throws IOException {
    Optional<TaskLayout> layout = TaskLayout.read(spool);
    for (Path file : layout.map(tasks -> tasks.spooledFiles(spool)).orElse(List.of())) {
      long bytes = file.toFile().length();
      if (Files.deleteIfExists(file) && bytes > 0) {
        add(layout.orElseThrow().userid(), -bytes);
      }
    }
  }

  /**
   * Sets the counts by the files, since a crash can leave them wrong. Jobs may write meanwhile, and
   * what they write may be counted twice until the next time.
   */
  void recount() throws IOException {
    Map<Long, Long> errors = new HashMap<>();
    for (String user :
        Objects.requireNonNullElse(root.resolve("quota").toFile().list(), new String[0])) {
      errors.put(Long.valueOf(user), add(Long.parseLong(user), 0));
    }
    for (JobId id : Spool.list(root)) {
      Spool spool = new Spool(root, id);
      TaskLayout.read(spool)
          .ifPresent(
              layout ->
                  errors.merge(
                      layout.userid(),
                      -layout.spooledFiles(spool).stream()
                          .mapToLong(file -> file.toFile().length())
                          .sum(),
                      Long::sum));
    }
    for (Map.Entry<Long, Long> error : errors.entrySet()) {
      add(error.getKey(), -error.getValue());
    }
  }

  /** Returns the count before. */
  private long add(long userid, long bytes) throws IOException {
    return (long) COUNTER.getAndAdd(map(userid), 0, bytes);
  }
}
