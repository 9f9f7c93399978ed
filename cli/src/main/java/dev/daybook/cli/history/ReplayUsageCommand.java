package dev.daybook.cli.history;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.usage.UsageKey;
import dev.daybook.replay.usage.UsageQuery;
import dev.daybook.replay.usage.UsageReport;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code daybook replay usage}. */
@Command(
    name = "usage",
    description = "Show what jobs have used, by user, bank, queue, node, day or month.",
    footer = {
      "  daybook replay usage --by bank --since 2026-11-01 --until 2026-12-01",
      "  daybook replay usage last-year.sacct --by month,user --csv"
    })
final class ReplayUsageCommand implements Subcommand {
  @Mixin SourceArgument source = new SourceArgument();
  @Mixin UsageOptions options = new UsageOptions();

  @Override
  public int run(Invocation invocation) throws IOException {
    if (source.isOutOfReach(invocation)) {
      options.askBackend(invocation);
      return 0;
    }
    UsageQuery query = options.query();
    boolean endsWithMachine =
        options.isTable()
            && !options.machine
            && query.keys().stream().noneMatch(UsageKey::isOfTime);
    UsageReport report =
        source.ask(
            invocation, history -> UsageReport.of(history, Until.END, query, charge -> true));
    options.print(
        query, options.machine ? report.machineRows() : report.rows(), invocation.terminal());
    if (endsWithMachine) {
      report.machineRows().forEach(whole -> invocation.terminal().line(UsageTables.summary(whole)));
    }
    return 0;
  }
}
