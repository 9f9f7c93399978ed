package dev.daybook.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.replay.source.accounting.FluxAccounting;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code daybook convert-banks}. */
@Command(
    description =
        "Print the banks, users and limits of a flux-accounting database as Daybook's configuration.",
    footer = "  daybook convert-banks /var/lib/flux/FluxAccounting.db >banks.toml")
public final class ConvertBanksCommand implements Subcommand {
  @Parameters(paramLabel = "DATABASE", description = "It is only read.")
  String database = "";

  @Override
  public int run(Invocation invocation) throws IOException {
    FluxAccounting.Converted converted = FluxAccounting.convert(invocation.caller().path(database));
    // TOML is UTF-8, whatever the locale.
    invocation.terminal().passOutput((String.join("\n", converted.toml()) + "\n").getBytes(UTF_8));
    converted.notes().forEach(invocation.terminal()::message);
    return 0;
  }
}
