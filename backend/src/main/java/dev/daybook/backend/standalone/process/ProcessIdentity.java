package dev.daybook.backend.standalone.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names one process for ever, which a pid alone does not. */
record ProcessIdentity(long pid, long startTicks, String bootId) {
  private static final Pattern ENCODED = Pattern.compile("(\\d{1,18}) (\\d{1,18}) (\\S+)");

  /** Where the start time is in /proc/PID/stat, among the fields that follow the command's name. */
  private static final int START_FIELD = 19;

  static Optional<ProcessIdentity> decode(String text) {
    Matcher parts = ENCODED.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new ProcessIdentity(
            Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)), parts.group(3)));
  }

  static String thisBoot() throws IOException {
    return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
  }

  boolean isFromAnotherBoot() throws IOException {
    return !bootId.equals(thisBoot());
  }

  /** False for a zombie too, and for another process that now has this pid. */
  boolean isAlive() throws IOException {
    Path file = Path.of("/proc", Long.toString(pid), "stat");
    String stat;
    try {
      stat = Files.readString(file, ISO_8859_1);
    } catch (IOException e) {
      // Our own trouble, such as a lack of file descriptors, must not pass for a process's end.
      if (Files.isReadable(file)) {
        throw e;
      }
      return false;
    }
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", START_FIELD + 2);
    return !fields[0].matches("[ZX]")
        && Long.parseLong(fields[START_FIELD]) == startTicks
        && !isFromAnotherBoot();
  }
}
