package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.print.Terminal;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.WaitStatus;
import org.jspecify.annotations.Nullable;

/**
 * What a job's eventlog has shown so far. Reports each exception once, however often it is read.
 */
final class JobProgress {
  private final JobId id;
  private final Terminal terminal;
  private long position;
  private long handled;
  private boolean started;
  private boolean finished;
  private boolean over;
  private int exitCode;
  private @Nullable JobId replacement;

  JobProgress(JobId id, Terminal terminal) {
    this.id = id;
    this.terminal = terminal;
  }

  JobId id() {
    return id;
  }

  boolean hasStarted() {
    return started;
  }

  boolean isOver() {
    return over;
  }

  /** The job's own code, or 1 if it failed without one. */
  int exitCode() {
    return finished ? exitCode : 1;
  }

  /** The job to follow next, if this one was requeued. */
  @Nullable JobId replacement() {
    return replacement;
  }

  /** A new watch starts again from the first event. */
  void rewind() {
    position = 0;
  }

  void accept(Message response) {
    if (response.errnum() == 0) {
      for (JsonNode event : EventlogLines.parse(response.json().path("event").asText())) {
        if (++position > handled) {
          handled = position;
          EventlogLines.replacement(id, event).ifPresent(next -> replacement = next);
          handle(event.path("name").asText(), event.path("context"));
        }
      }
    } else if (!over) {
      over = true;
      finished = false;
      terminal.message(
          response.errnum() == Errno.ENODATA
              ? terminal.id(id) + ": the backend ended the watch before the job ended"
              : JobIds.refusal(id, response, terminal));
    }
  }

  private void handle(String name, JsonNode context) {
    switch (name) {
      case "start" -> started = true;
      case "exception" -> exception(context);
      case "finish" -> {
        if (!finished) {
          finished = true;
          exitCode = Math.max(exitCode, WaitStatus.exitCode(context.path("status").asInt()));
        }
      }
      case "clean" -> over = true;
      default -> {}
    }
  }

  private void exception(JsonNode context) {
    boolean fatal = context.path("severity").asInt() == 0;
    if (fatal && !finished) {
      exitCode = 1; // even if the job then catches its signal and exits with 0
    }
    String note = context.path("note").asText();
    terminal.message(
        terminal.id(id)
            + ": "
            + context.path("type").asText()
            + (fatal ? " exception" : " exception (not fatal)")
            + (note.isEmpty() ? "" : ": " + note));
  }
}
