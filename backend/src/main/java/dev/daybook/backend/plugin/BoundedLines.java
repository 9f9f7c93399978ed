package dev.daybook.backend.plugin;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reading a plugin's output in bounded memory. */
final class BoundedLines {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private BoundedLines() {}

  /**
   * The next line of a buffered stream, or null at its end. Of a line that is longer than the
   * limit, one byte more than the limit is returned and the rest is left unread.
   */
  static byte @Nullable [] read(InputStream in, int maxBytes) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    while (line.size() <= maxBytes) {
      int next = in.read();
      if (next < 0 && line.size() == 0) {
        return null;
      }
      if (next < 0 || next == '\n') {
        break;
      }
      line.write(next);
    }
    return line.toByteArray();
  }

  /** Text that can neither forge a line of the log nor drive a terminal. */
  static String printable(String text) {
    return CONTROL.matcher(text).replaceAll(" ").stripTrailing();
  }
}
