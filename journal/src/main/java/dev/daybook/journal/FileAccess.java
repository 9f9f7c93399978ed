package dev.daybook.journal;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Who may use a file or directory, whatever the umask. */
enum FileAccess {
  /** Anyone may reach the socket by name. */
  ROOT("rwxr-x--x", "rw-------"),
  /** A monitoring group may read. */
  GROUP("rwxr-x---", "rw-r-----"),
  OWNER("rwx------", "rw-------");

  private final String directoryMode;
  private final String fileMode;

  FileAccess(String directoryMode, String fileMode) {
    this.directoryMode = directoryMode;
    this.fileMode = fileMode;
  }

  /** Creates a directory durably. One that exists keeps the mode its administrator gave it. */
  void createDirectory(Path directory) throws IOException {
    if (Files.isDirectory(directory)) {
      return;
    }
    Path parent = directory.toAbsolutePath().getParent();
    if (parent != null) {
      ROOT.createDirectory(parent);
      Files.createDirectories(
          directory,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(directoryMode)));
      grant(directory);
      Disk.REAL.force(parent);
    }
  }

  /** Opens a file to read and write. A new one is never, even briefly, more open than this. */
  FileChannel open(Path file) throws IOException {
    Set<PosixFilePermission> mode = PosixFilePermissions.fromString(fileMode);
    FileChannel channel =
        FileChannel.open(
            file, Set.of(CREATE, READ, WRITE), PosixFilePermissions.asFileAttribute(mode));
    try {
      grant(file);
      return channel;
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  void grant(Path path) throws IOException {
    String mode = Files.isDirectory(path) ? directoryMode : fileMode;
    Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
  }
}
