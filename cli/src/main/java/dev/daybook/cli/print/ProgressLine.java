package dev.daybook.cli.print;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.daybook.replay.rebuild.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A line on stderr that is redrawn in place and then erased, if stderr is a terminal. */
public final class ProgressLine implements Progress, AutoCloseable {
  private static final long REDRAW_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final String ERASE = "\r\033[K";

  private final Terminal terminal;
  private final String unit;
  private final boolean watched;
  private long dueNanos = System.nanoTime() + REDRAW_NANOS;
  private boolean drawn;

  /** The unit is what is counted, such as "record". */
  public ProgressLine(Terminal terminal, String unit) throws IOException {
    this.unit = unit;
    this.terminal = terminal;
    watched =
        Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString().matches("/dev/(pts|tty).*");
  }

  @Override
  public void reached(long seq, long totalSeq) {
    if (watched && System.nanoTime() - dueNanos >= 0) {
      long total = Math.max(seq, totalSeq);
      draw("%s %s of %s (%s%%)".formatted(unit, seq, total, 100 * seq / total));
      dueNanos = System.nanoTime() + REDRAW_NANOS;
      drawn = true;
    }
  }

  private void draw(String text) {
    terminal.passError((ERASE + text).getBytes(US_ASCII));
  }

  @Override
  public void close() {
    if (drawn) {
      drawn = false;
      draw("");
    }
  }
}
