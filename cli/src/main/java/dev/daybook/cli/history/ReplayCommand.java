package dev.daybook.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.cluster.ResourcePrinter;
import dev.daybook.cli.command.FailureException;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.job.EventlogPrinter;
import dev.daybook.cli.print.Csv;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.query.ResourceReport;
import dev.daybook.statemachine.resource.GraphExport;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code daybook replay}. */
@Command(
    description = "Show the cluster as it was at any instant. It only reads, and needs no backend.",
    footer = {"  daybook replay jobs --at 03:12", "  daybook replay why flux-dump.tgz f2Ab9"},
    subcommands = {
      ReplayJobsCommand.class,
      ReplayCommand.ResourcesAt.class,
      ReplayCommand.EventlogAt.class,
      ReplayWhyCommand.class,
      NodeCommand.class,
      DiffCommand.class,
      ReportCommand.class,
      ReplayUsageCommand.class,
      ExportCommand.class,
      SimulateCommand.class
    })
public final class ReplayCommand implements Subcommand {

  private static final List<String> NODE_COLUMNS =
      List.of(
          "rank",
          "host",
          "state",
          "reason",
          "since",
          "rack",
          "properties",
          "cores",
          "system_cores",
          "free_cores",
          "gpus",
          "free_gpus",
          "memory",
          "free_memory");

  @Override
  public int run(Invocation invocation) {
    throw new UsageException("say what to replay, such as jobs or why; see daybook replay --help");
  }

  @Command(
      name = "resources",
      description = "List the nodes and their states.",
      footer = {
        "  daybook replay resources /backup/daybook --at-seq 812",
        "  daybook replay resources --at 03:12 --graph dot | dot -Tsvg >cluster.svg"
      })
  static final class ResourcesAt implements Subcommand {
    @Mixin SourceArgument source = new SourceArgument();
    @Mixin InstantOptions moment = new InstantOptions();
    @Mixin FormatOptions format = new FormatOptions();

    @Option(
        names = "--graph",
        paramLabel = "dot|json",
        description = "Print the graph of racks, nodes, cores, GPUs and memory.")
    @Nullable String graph;

    @Override
    public int run(Invocation invocation) throws IOException {
      if (graph != null && (format.isCsv() || format.json.isSet())) {
        throw new UsageException("give --graph without --json or --csv");
      }
      if (graph != null && !graph.matches("(?i)dot|json")) {
        throw new UsageException("--graph: expected dot or json");
      }
      record Nodes(State state, boolean areOnlyNamed) {}
      Nodes nodes =
          source.ask(
              invocation,
              history ->
                  new Nodes(
                      moment.scene(history, invocation).state(), history.origin().kind().isLog()));
      State state = nodes.state;
      if (graph == null) {
        ResourceReport report = new ResourceReport(state);
        printNodes(nodes.areOnlyNamed ? report.namesToJson() : report.toJson(), invocation);
      } else if (nodes.areOnlyNamed) {
        throw new FailureException(
            "--graph: an accounting log names hosts, and says nothing of what they contain");
      } else if (graph.matches("(?i)json")) {
        invocation.terminal().json(new GraphExport(state.resources()).toJson());
      } else {
        new GraphExport(state.resources()).toDot().forEach(invocation.terminal()::line);
        invocation
            .terminal()
            .sourceNote()
            .ifPresent(note -> invocation.terminal().line("// " + note));
      }
      return 0;
    }

    private void printNodes(JsonNode report, Invocation invocation) {
      if (format.isCsv()) {
        report.path("nodes").forEach(new Csv(invocation.terminal(), NODE_COLUMNS)::add);
      } else {
        new ResourcePrinter(invocation.terminal(), format.json.isSet()).print(report);
      }
    }
  }

  @Command(
      name = "eventlog",
      description = "Show one job's events.",
      footer = "  daybook replay eventlog f2Ab9")
  static final class EventlogAt implements Subcommand {
    @Mixin SourceArgument source = new SourceArgument();
    @Mixin InstantOptions moment = new InstantOptions();
    @Mixin JsonOption json = new JsonOption();

    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "ID",
        hideParamSyntax = true,
        description = "A job id, or 'last' for the newest by then.")
    @Nullable String id;

    @Override
    public int run(Invocation invocation) throws IOException {
      String typed = source.operand(id, "a job id");
      Job job =
          source.ask(
              invocation,
              history -> SourceArgument.job(history, moment.scene(history, invocation), typed));
      EventlogPrinter printer = new EventlogPrinter(invocation.terminal(), json.isSet());
      job.datedEventlog().forEach(logged -> printer.print(logged.toJson()));
      return 0;
    }
  }
}
