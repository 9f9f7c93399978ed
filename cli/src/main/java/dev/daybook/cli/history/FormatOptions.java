package dev.daybook.cli.history;

import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.UsageException;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A table, JSON or CSV, as a picocli mixin. */
final class FormatOptions {
  @Mixin JsonOption json = new JsonOption();

  @Option(names = "--csv", description = "Print comma-separated values.")
  boolean csv;

  boolean isCsv() {
    if (csv && json.isSet()) {
      throw new UsageException("give --json or --csv, not both");
    }
    return csv;
  }
}
