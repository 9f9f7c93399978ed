package dev.daybook.cli.print;

import dev.daybook.replay.rebuild.Progress;
import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A line on stderr that is redrawn in place and then erased, if stderr is a terminal. */
public final class ProgressLine implements Progress, AutoCloseable {
  private static final long REDRAW_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final int BAR_WIDTH = 30;

  private final Terminal terminal;
  private final String unit;
  private final boolean watched = isStderrATerminal();
  private long dueNanos = System.nanoTime() + REDRAW_NANOS;

  /** The unit is what is counted, such as "record". */
  public ProgressLine(Terminal terminal, String unit) {
    this.unit = unit;
    this.terminal = terminal;
  }

  private static boolean isStderrATerminal() {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/fd/2"))
          .toString()
          .matches("/dev/(pts|tty).*");
    } catch (IOException closed) {
      return false;
    }
  }

  @Override
  public void reached(long seq, long totalSeq) {
    if (watched && System.nanoTime() - dueNanos >= 0) {
      show(seq, Math.max(seq, totalSeq));
      dueNanos = System.nanoTime() + REDRAW_NANOS;
    }
  }

  /** Draws at once, for a count that may not change again for a long time. */
  public void show(long done, long total) {
    if (watched) {
      int filled = (int) (BAR_WIDTH * done / total);
      terminal.showStatus(
          "[%s%s] %s %s of %s (%s%%)"
              .formatted(
                  "#".repeat(filled),
                  ".".repeat(BAR_WIDTH - filled),
                  unit,
                  done,
                  total,
                  100 * done / total));
    }
  }

  /** For a job that has yet to start, so that its command does not seem to hang. */
  public void showWaitOf(JobId id) {
    if (watched) {
      terminal.showStatus("waiting to start; see daybook why " + terminal.id(id));
    }
  }

  @Override
  public void close() {
    terminal.showStatus("");
  }
}
