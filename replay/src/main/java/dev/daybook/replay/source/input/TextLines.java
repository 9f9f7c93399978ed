package dev.daybook.replay.source.input;

import dev.daybook.statemachine.format.Sizes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** The lines of a text that are not blank, stripped, each of a bounded length. */
public final class TextLines {
  private static final int MAX_CHARS = 16 << 20;

  private final Reader text;
  private final char[] buffer = new char[1 << 14];
  private int at;
  private int filled;
  private long number;
  private boolean endedWithReturn;

  public TextLines(InputStream content) throws IOException {
    text = Decompression.text(content);
  }

  /** The next line, or null at the end. */
  public @Nullable String next() throws IOException {
    for (String line; (line = readLine()) != null; ) {
      if (!line.isBlank()) {
        return line.strip();
      }
    }
    return null;
  }

  /** As {@link BufferedReader#readLine}, which has no bound. */
  private @Nullable String readLine() throws IOException {
    if (endedWithReturn && fill() && buffer[at] == '\n') {
      at++;
    }
    StringBuilder line = new StringBuilder();
    while (fill()) {
      int start = at;
      while (at < filled && buffer[at] != '\n' && buffer[at] != '\r') {
        at++;
      }
      if (line.append(buffer, start, at - start).length() > MAX_CHARS) {
        throw new IOException(
            "line " + (number + 1) + " is longer than " + Sizes.format(MAX_CHARS));
      }
      if (at < filled) {
        endedWithReturn = buffer[at++] == '\r';
        number++;
        return line.toString();
      }
    }
    if (line.isEmpty()) {
      return null;
    }
    number++;
    return line.toString();
  }

  private boolean fill() throws IOException {
    if (at == filled) {
      at = 0;
      filled = Math.max(0, text.read(buffer));
    }
    return at < filled;
  }

  /** The number of the line last given, counted from 1. */
  public long number() {
    return number;
  }
}
