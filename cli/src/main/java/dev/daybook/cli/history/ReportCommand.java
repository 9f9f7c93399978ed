package dev.daybook.cli.history;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.replay.web.IncidentReport;
import dev.daybook.replay.zone.LocalZone;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code daybook replay report}. */
@Command(
    name = "report",
    description = "Write one HTML page, which works offline, for an incident review.",
    footer = "  daybook replay report --since -12h -o incident.html")
final class ReportCommand implements Subcommand {
  @Mixin SourceArgument source = new SourceArgument();

  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "FILE",
      description = "The page to write, outside SOURCE.")
  String output = "";

  @Mixin PeriodOptions period = new PeriodOptions();

  @Override
  public int run(Invocation invocation) throws IOException {

    Path page = source.destination(output, invocation);

    IncidentReport report =
        source.ask(
            invocation,
            history ->
                new IncidentReport(
                    history, period.from(history), period.to(history, invocation.terminal())));

    try (Writer out = Files.newBufferedWriter(page)) {
      report.write(
          source.name(invocation), invocation.terminal().sourceWarnings(), LocalZone.rules(), out);
    }
    int jobs = report.jobCount();
    invocation.terminal().message("wrote " + output + ": " + jobs + (jobs == 1 ? " job" : " jobs"));
    return 0;
  }
}
