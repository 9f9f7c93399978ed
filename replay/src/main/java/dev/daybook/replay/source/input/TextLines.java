package dev.daybook.replay.source.input;

import dev.daybook.statemachine.format.Sizes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The lines of a text that are not blank, stripped, each of a bounded length. */
public final class TextLines {
  private static final int MAX_CHARS = 16 << 20;

  private final BufferedReader text;
  private long number;
  private int previous;

  public TextLines(InputStream content) throws IOException {
    text = Decompression.text(content);
  }

  /** The next line, or null at the end. */
  public @Nullable String next() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int c; (c = text.read()) >= 0; ) {
      boolean secondOfPair = previous == '\r' && c == '\n';
      previous = c;
      if (c != '\n' && c != '\r') {
        if (line.append((char) c).length() > MAX_CHARS) {
          throw new IOException(
              "line " + (number + 1) + " is longer than " + Sizes.format(MAX_CHARS));
        }
      } else if (!secondOfPair) {
        number++;
        String stripped = line.toString().strip();
        if (!stripped.isEmpty()) {
          return stripped;
        }
        line.setLength(0);
      }
    }
    number++;
    return line.toString().isBlank() ? null : line.toString().strip();
  }

  /** The number of the line last given, counted from 1. */
  public long number() {
    return number;
  }
}
