package dev.daybook.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.util.FileUtils;

/** What a member keeps in its state directory, apart from the journal. */
public record MemberFiles(StateDirectory dir) {
  /** Whether the directory holds a copy of a group's history, and so must not be served alone. */
  public boolean isOfAGroup() {
    return Files.exists(history());
  }

  /** Ratis's own log. It holds blobs, so it is for the owner alone. */
  Path log() {
    return dir.replication().resolve("log");
  }

  private Path history() {
    return dir.replication().resolve("history");
  }

  private Path wasBackend() {
    return dir.replication().resolve("was-backend");
  }

  /** Refuses a directory that belongs to another group than this. */
  void prepare(RaftGroupId group) throws IOException {
    Files.createDirectories(
        log(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    sync(dir.replication());
    sync(dir.root());
    if (groupLogs().stream().anyMatch(log -> !log.endsWith(group.getUuid().toString()))) {
      if (isOfAGroup()) {
        throw new IOException(
            dir.root()
                + " belongs to another group than these keys; give its own --member, or another state directory");
      }
      FileUtils.deleteFully(log());
      prepare(group);
    }
  }

  List<Path> groupLogs() throws IOException {
    try (Stream<Path> groups = Files.list(log())) {
      return groups.filter(Files::isDirectory).toList();
    }
  }

  /** The id of the {@link Position.Founding} that the journal here goes back to. */
  OptionalLong historyId() throws IOException {
    try {
      return isOfAGroup()
          ? OptionalLong.of(Long.parseLong(Files.readString(history()).strip()))
          : OptionalLong.empty();
    } catch (NumberFormatException e) {
      throw new IOException(
          history() + " is damaged; empty the state directory, and it is filled again", e);
    }
  }

  void setHistoryId(long id) throws IOException {
    write(history(), (id + "\n").getBytes(UTF_8));
  }

  /** Whether a backend has run here since a replica last did. */
  boolean ranBackendLast() {
    return Files.exists(wasBackend());
  }

  void setRanBackendLast(boolean ran) throws IOException {
    if (ran) {
      write(wasBackend(), new byte[0]);
    } else {
      Files.deleteIfExists(wasBackend());
    }
  }

  void markRecordsFromElsewhere() throws IOException {
    if (Files.notExists(dir.fromElsewhere())) {
      write(dir.fromElsewhere(), new byte[0]);
    }
  }

  /** Leaves an ordinary state directory. */
  void remove() throws IOException {
    Files.deleteIfExists(history());
    FileUtils.deleteFully(dir.replication());
    sync(dir.root());
  }

  /** Durable on return, and whole after any crash. */
  static void write(Path file, byte[] content) throws IOException {
    Path draft = Files.write(Path.of(file + ".new"), content);
    sync(draft);
    Files.move(draft, file, ATOMIC_MOVE);
    sync(requireNonNull(file.toAbsolutePath().getParent()));
  }

  static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }
}
