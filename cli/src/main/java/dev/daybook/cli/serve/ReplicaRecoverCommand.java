package dev.daybook.cli.serve;

import dev.daybook.backend.replica.Departure;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.print.Terminal;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import picocli.CommandLine.Command;

/** {@code daybook replica recover}. */
@Command(
    name = "recover",
    description = {
      "Go on alone from this member's state directory, when a majority is lost for good.",
      "Stop this member first, and make sure that the lost ones never start again."
    },
    footer = "  daybook replica recover --state /var/lib/daybook")
final class ReplicaRecoverCommand implements Subcommand {
  @Override
  public int run(Invocation invocation) throws IOException {
    Departure left = Departure.recover(invocation.stateDirectory());
    Terminal terminal = invocation.terminal();
    terminal.line(
        "recovered up to record %s, of %s"
            .formatted(
                left.lastSeq(),
                Instant.EPOCH
                    .plus(left.lastRecord().micros(), ChronoUnit.MICROS)
                    .truncatedTo(ChronoUnit.SECONDS)));
    terminal.line(
        "what the other members acknowledged after that is missing: new jobs, and the starts and ends of these");
    terminal.line(
        "start daybook serve here without --member; its queues are stopped until daybook queue start");
    return 0;
  }
}
