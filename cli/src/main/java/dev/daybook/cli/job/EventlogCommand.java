package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.FailureException;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.JobId;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code daybook eventlog}. */
@Command(description = "Show what has happened to a job.", footer = "  daybook eventlog last")
public final class EventlogCommand implements Subcommand {
  @Mixin JsonOption json = new JsonOption();

  @Parameters(paramLabel = "ID", description = "A job id, or 'last'.")
  String id = "";

  @Override
  public int run(Invocation invocation) {
    var printer = new EventlogPrinter(invocation.terminal(), json.isSet());
    EventlogLines.parse(lookUp(JobIds.resolve(id, invocation), invocation)).forEach(printer::print);
    return 0;
  }

  private static String lookUp(JobId job, Invocation invocation) {
    ObjectNode request = JobIds.request(job).put("flags", 0);
    request.putArray("keys").add("eventlog");
    try {
      return invocation.client().call("job-info.lookup", request).path("eventlog").asText();
    } catch (RefusedException e) {
      String why = e.errnum() == Errno.ENOENT ? JobIds.UNKNOWN : e.getMessage();
      throw new FailureException(invocation.terminal().id(job) + ": " + why);
    }
  }
}
