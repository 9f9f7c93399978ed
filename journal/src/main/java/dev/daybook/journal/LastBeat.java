package dev.daybook.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The last sign of life of a directory's backend, which an idle journal cannot give.
 *
 * @param bootMicros how long that boot had lasted
 * @param journalMicros the journal's time then
 */
public record LastBeat(String bootId, long bootMicros, long journalMicros) {
  /**
   * A line always has one length, so it overwrites the last and a kill cannot leave the file empty.
   */
  private static final Pattern LINE = Pattern.compile("(\\S+) (\\d{18}) (\\d{18})\n");

  /** Empty if there is none that can be read. */
  public static Optional<LastBeat> read(StateDirectory dir) {
    try {
      Matcher line = LINE.matcher(Files.readString(dir.alive()));
      return line.matches()
          ? Optional.of(
              new LastBeat(
                  line.group(1), Long.parseLong(line.group(2)), Long.parseLong(line.group(3))))
          : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  public void write(StateDirectory dir) throws IOException {
    String line = String.format(Locale.ROOT, "%s %018d %018d\n", bootId, bootMicros, journalMicros);
    try (FileChannel file = FileAccess.GROUP.open(dir.alive())) {
      Disk.REAL.write(file, UTF_8.encode(line), 0);
    }
  }
}
