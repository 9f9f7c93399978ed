package dev.daybook.cli.print;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntSupplier;

/**
 * The command's output: data on stdout, which is buffered, and messages on stderr. Any thread may
 * call it. Writing data throws {@link ClosedOutputException} once its reader has gone.
 */
public final class Terminal {
  /** The key, or the column, that counts the warnings about a source of history. */
  static final String SOURCE_WARNINGS = "source_warnings";

  private static final byte[] NEWLINE = {'\n'};

  private final OutputStream out;
  private final PrintStream err;
  private final Charset charset;
  private final IntSupplier columns;
  private String status = "";
  private final List<String> sourceWarnings = Collections.synchronizedList(new ArrayList<>());

  /** {@code columns} is asked only when a table is printed, since finding out takes a while. */
  public Terminal(OutputStream out, OutputStream err, Charset charset, IntSupplier columns) {
    this.out = new BufferedOutputStream(out, 64 << 10);
    this.err = new PrintStream(err, true, charset);
    this.charset = charset;
    this.columns = columns;
  }

  public static Terminal ofThisProcess(Map<String, String> environment) {
    return new Terminal(
        new FileOutputStream(FileDescriptor.out),
        new FileOutputStream(FileDescriptor.err),
        Charset.forName(System.getProperty("native.encoding")),
        () -> Stdout.columns(environment));
  }

  /** One line for people, with any control characters spelled out. */
  public void line(String text) {
    write(readable(text).getBytes(charset));
    write(NEWLINE);
  }

  /** One line for scripts, in UTF-8 whatever the locale. */
  public void json(JsonNode value) {
    write(
        Json.bytes(
            value instanceof ObjectNode object && !sourceWarnings.isEmpty()
                ? Json.object()
                    .<ObjectNode>setAll(object)
                    .put(SOURCE_WARNINGS, sourceWarnings.size())
                : value));
    write(NEWLINE);
  }

  /** One line on stderr, after any data that was printed before it. */
  public void message(String text) {
    try {
      flush();
    } catch (ClosedOutputException | UncheckedIOException e) {
      // The message matters more, and may well be about this.
    }
    showStatus("");
    err.println("daybook: " + readable(text));
  }

  /** Draws a line on stderr in the place of the last such line. The empty line erases it. */
  synchronized void showStatus(String text) {
    if (!text.equals(status)) {
      status = text;
      err.print("\r\033[K" + text);
    }
  }

  /** Clears the screen if stdout is one, and otherwise leaves a blank line. */
  public void turnPage() {
    write(Stdout.isDevice() ? "\033[H\033[J".getBytes(charset) : NEWLINE);
  }

  /**
   * A message that the data which follow also own up to, since stderr is often not kept with them.
   */
  public void warnOfSource(String warning) {
    sourceWarnings.add(warning);
    message(warning);
  }

  public List<String> sourceWarnings() {
    return List.copyOf(sourceWarnings);
  }

  /** The line with which output for people ends, if there were warnings about its source. */
  public Optional<String> sourceNote() {
    return sourceWarnings.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "This may be incomplete: there were "
                + sourceWarnings.size()
                + " warning(s) about the source.");
  }

  public void stackTrace(Throwable thrown) {
    thrown.printStackTrace(err);
  }

  /** A job's own stdout, unchanged and at once. */
  public void passOutput(byte[] bytes) {
    write(bytes);
    flush();
  }

  /** A job's own stderr, unchanged and at once. */
  public void passError(byte[] bytes) {
    err.writeBytes(bytes);
  }

  /** A job id in F58, which starts with a plain f where the locale has no better. */
  public String id(JobId id) {
    return charset.equals(UTF_8) ? id.toString() : id.f58Plain();
  }

  public void flush() {
    try {
      out.flush();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  int columns() {
    return columns.getAsInt();
  }

  /** The job ids in a note or a dependency must not begin with a question mark either. */
  private String readable(String text) {
    return Text.printable(charset.equals(UTF_8) ? text : text.replace('ƒ', 'f'));
  }

  private void write(byte[] bytes) {
    try {
      out.write(bytes);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Java hides errno and translates its text, so a broken pipe is known by being a pipe. */
  private static RuntimeException failure(IOException e) {
    return Stdout.isPipe()
        ? new ClosedOutputException(e)
        : new UncheckedIOException(new IOException("cannot write output: " + e.getMessage(), e));
  }
}
