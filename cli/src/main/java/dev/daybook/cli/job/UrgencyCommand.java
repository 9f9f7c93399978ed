package dev.daybook.cli.job;

import dev.daybook.cli.command.FailureException;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.JobId;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code daybook urgency}. */
@Command(
    description = "Hold, release or hurry a pending job.",
    footer = {"  daybook urgency last hold", "  daybook urgency last default"})
public final class UrgencyCommand implements Subcommand {
  @Parameters(index = "0", paramLabel = "ID", description = "A job id, or 'last'.")
  String id = "";

  @Parameters(
      index = "1",
      paramLabel = "URGENCY",
      description = "0 to 31, hold (0), default (16) or expedite (31).")
  String urgency = "";

  @Override
  public int run(Invocation invocation) {
    int value = Urgency.parse(urgency);
    JobId job = JobIds.resolve(id, invocation);
    try {
      invocation.client().call("job-manager.urgency", JobIds.request(job).put("urgency", value));
    } catch (RefusedException e) {
      throw new FailureException(invocation.terminal().id(job) + ": " + e.getMessage());
    }
    return 0;
  }
}
