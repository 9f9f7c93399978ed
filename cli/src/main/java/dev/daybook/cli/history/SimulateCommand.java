package dev.daybook.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.engine.ConfigFile;
import dev.daybook.backend.repair.NewJournal;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.print.ProgressLine;
import dev.daybook.cli.print.Table;
import dev.daybook.cli.print.Terminal;
import dev.daybook.cli.print.Text;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.simulate.NodeCount;
import dev.daybook.replay.simulate.Simulator;
import dev.daybook.replay.simulate.Trace;
import dev.daybook.replay.user.Passwd;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Policy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code daybook replay simulate}. */
@Command(
    name = "simulate",
    description =
        "Run a recorded workload through the scheduler on a virtual clock, and compare the waits.",
    footer = {
      "  daybook replay simulate year.swf.gz --policy conservative",
      "  daybook replay simulate last-year.sacct --nodes +16",
      "  daybook replay simulate --config bigger.toml -o what-if"
    })
final class SimulateCommand implements Subcommand {
  @Parameters(arity = "0..1", paramLabel = "SOURCE", description = SourceArgument.DESCRIPTION)
  @Nullable String source;

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      description = "fcfs, easy or conservative. Default: the configuration's.")
  @Nullable String policy;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Another configuration. If it names no nodes, the source's stay.")
  @Nullable String config;

  @Option(
      names = "--nodes",
      paramLabel = "[+|-]N",
      description = "So many nodes, or so many more or fewer, of the commonest kind.")
  @Nullable String nodes;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      description = "Write the outcome as a journal, for the other replay commands.")
  @Nullable String output;

  @Mixin JsonOption json = new JsonOption();

  @Override
  public int run(Invocation invocation) throws IOException {
    Terminal terminal = invocation.terminal();
    Policy chosen =
        policy == null ? null : UsageException.parsing("--policy", policy, Policy::parse);
    Path path = invocation.stateDirectory(source).root();
    NodeCount count =
        nodes == null ? null : UsageException.parsing("--nodes", nodes, NodeCount::parse);
    Trace trace;
    try (ProgressLine line = new ProgressLine(terminal, "record")) {
      trace = Trace.read(path, terminal::warnOfSource, line);
    }
    Config given =
        config == null
            ? Simulator.configFor(trace, null, chosen)
            : ConfigFile.read(
                invocation.caller().path(config),
                document -> Simulator.configFor(trace, document, chosen));
    if (trace.machine() == Trace.Machine.INFERRED && config == null) {
      terminal.message(
          "the source does not describe its machine, so each host has the most cores that jobs held on it at once; --config can describe it");
    }
    Config settings = count == null ? given : count.applyTo(given);
    JsonNode measures;
    try (ProgressLine line = new ProgressLine(terminal, "job");
        NewJournal journal =
            output == null
                ? null
                : new NewJournal(new StateDirectory(invocation.caller().path(output)))) {
      measures =
          new Simulator(
                  trace,
                  settings,
                  Passwd.idsOf(settings.priority().namedUsers()),
                  journal != null ? journal : record -> {})
              .run(done -> line.reached(done, trace.arrivals().size()));
    }
    if (json.isSet()) {
      terminal.json(measures);
    } else {
      print(measures, terminal);
    }
    return 0;
  }

  private static void print(JsonNode measures, Terminal terminal) {
    Table table =
        new Table()
            .word("SCHEDULE")
            .number("JOBS")
            .number("MEAN WAIT")
            .number("LONGEST WAIT")
            .number("BOUNDED SLOWDOWN")
            .number("UTILIZATION");
    addRow(table, measures.path("policy").asText(), measures);
    if (measures.has("actual")) {
      addRow(table, "actual", measures.path("actual"));
    }
    table.print(terminal);
    terminal.line(
        "simulated on "
            + measures.path("nodes")
            + " node(s) with "
            + measures.path("cores")
            + " core(s)");
    measures
        .path("skipped_by_reason")
        .properties()
        .forEach(reason -> terminal.line("skipped " + reason.getValue() + ": " + reason.getKey()));
  }

  private static void addRow(Table table, String name, JsonNode measures) {
    table.row(
        name,
        measures.path("jobs").asText(),
        Text.duration(measures.path("mean_wait").asDouble()),
        Text.duration(measures.path("max_wait").asDouble()),
        String.format(Locale.ROOT, "%.2f", measures.path("mean_bounded_slowdown").asDouble()),
        String.format(Locale.ROOT, "%.1f%%", 100 * measures.path("utilization").asDouble()));
  }
}
