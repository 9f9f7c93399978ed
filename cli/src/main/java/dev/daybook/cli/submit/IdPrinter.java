package dev.daybook.cli.submit;

import dev.daybook.cli.print.ClosedOutputException;
import dev.daybook.cli.print.Terminal;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.util.function.Consumer;

/** Prints each new job's id as soon as it is acknowledged. */
final class IdPrinter implements Consumer<JobId> {
  private final Terminal terminal;
  private final boolean json;
  private boolean unread;

  IdPrinter(Terminal terminal, boolean json) {
    this.terminal = terminal;
    this.json = json;
  }

  @Override
  public void accept(JobId id) {
    if (unread) {
      return;
    }
    try {
      if (json) {
        terminal.json(Json.object().put("id", id.value()).put("jobid", id.toString()));
      } else {
        terminal.line(terminal.id(id));
      }
      terminal.flush();
    } catch (ClosedOutputException e) {
      // Reading only the first ids must not leave half an array unsubmitted.
      unread = true;
    }
  }
}
