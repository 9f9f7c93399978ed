package dev.daybook.cli.history;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.replay.export.SacctExport;
import dev.daybook.replay.export.SqliteExport;
import dev.daybook.replay.rebuild.History;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code daybook replay export}. */
@Command(
    name = "export",
    description = "Write the history as an SQLite database, or add to one what is new.",
    footer = {
      "  daybook replay export -o history.db",
      "  daybook replay export --format sacct --since -1d -o xdmod.log"
    })
final class ExportCommand implements Subcommand {
  @Mixin SourceArgument source = new SourceArgument();

  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "FILE",
      description = "The file to write, outside SOURCE.")
  String output = "";

  @Option(
      names = "--format",
      paramLabel = "sqlite|sacct",
      description =
          "sacct is what Open XDMoD takes in, and can have a period. Default: sacct for a FILE that ends in .sacct, and else sqlite.")
  @Nullable String format;

  @Mixin PeriodOptions period = new PeriodOptions();

  @Override
  public int run(Invocation invocation) throws IOException {
    if (format != null && !format.matches("(?i)sqlite|sacct")) {
      throw new UsageException("--format: expected sqlite or sacct");
    }
    boolean isSacct = format == null ? output.endsWith(".sacct") : format.equalsIgnoreCase("sacct");
    if (!isSacct && (period.since != null || period.until != null)) {
      throw new UsageException(
          "--since and --until are for --format sacct; a database gets all that is new");
    }
    Path file = source.destination(output, invocation);
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new UsageException("-o " + output + ": name a regular file");
    }
    long jobs =
        source.ask(
            invocation,
            history ->
                isSacct
                    ? writeSacct(history, file)
                    : SqliteExport.write(history, SourceArgument.lastDurable(history), file));
    invocation
        .terminal()
        .message("wrote " + output + ": " + jobs + (isSacct ? " job(s)" : " new or active job(s)"));
    return 0;
  }

  /** The file appears whole or not at all, since XDMoD may be watching for it. */
  private long writeSacct(History history, Path file) throws IOException {
    Path draft = file.resolveSibling("." + file.getFileName() + ".new");
    try {
      long jobs;
      try (Writer out = Files.newBufferedWriter(draft)) {
        jobs =
            SacctExport.write(
                history, SourceArgument.lastDurable(history), period.start(), period.end(), out);
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      return jobs;
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
