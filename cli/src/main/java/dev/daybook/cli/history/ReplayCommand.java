package dev.daybook.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.cluster.ResourcePrinter;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.job.EventlogPrinter;
import dev.daybook.cli.job.FilterOptions;
import dev.daybook.cli.job.JobsPrinter;
import dev.daybook.cli.job.TableOptions;
import dev.daybook.cli.print.Csv;
import dev.daybook.replay.rebuild.History;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.query.FoldedArrays;
import dev.daybook.statemachine.query.JobAttributes;
import dev.daybook.statemachine.query.JobFilter;
import dev.daybook.statemachine.query.JobListing;
import dev.daybook.statemachine.query.ResourceReport;
import dev.daybook.statemachine.resource.GraphExport;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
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
      ReplayCommand.JobsAt.class,
      ReplayCommand.ResourcesAt.class,
      ReplayCommand.EventlogAt.class,
      ReplayWhyCommand.class,
      NodeCommand.class,
      DiffCommand.class,
      ReportCommand.class,
      SimulateCommand.class
    })
public final class ReplayCommand implements Subcommand {
  /** The id is in F58 only: a spreadsheet would round the integer. */
  private static final List<String> JOB_COLUMNS =
      List.of(
          "jobid",
          "userid",
          "queue",
          "bank",
          "name",
          "state",
          "result",
          "suspended",
          "urgency",
          "priority",
          "ntasks",
          "ncores",
          "nnodes",
          "nodelist",
          "duration",
          "t_submit",
          "t_run",
          "t_cleanup",
          "t_inactive",
          "waitstatus",
          "exception_type",
          "exception_note",
          "cpu_seconds",
          "max_rss_bytes",
          "array_id",
          "array_index");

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
      name = "jobs",
      description = "List every job, inactive and purged ones too.",
      footer = "  daybook replay jobs --at -2h -f pending")
  static final class JobsAt implements Subcommand {
    @Mixin SourceArgument source = new SourceArgument();
    @Mixin InstantOptions moment = new InstantOptions();
    @Mixin FilterOptions filter = new FilterOptions();
    @Mixin TableOptions table = new TableOptions();
    @Mixin FormatOptions format = new FormatOptions();

    @Override
    public int run(Invocation invocation) throws IOException {
      boolean isTable = !format.isCsv() && !format.json.isSet();
      table.requireTable(isTable);
      JsonNode constraint = filter.constraintOnHistory();
      Predicate<Job> wanted = JobFilter.parse(constraint);
      History.Scene scene = source.ask(invocation, history -> moment.scene(history, invocation));
      State state = scene.state();
      Jobs jobs = mayPassInactive(constraint) ? scene.select(wanted) : state.jobs();
      var arrays =
          new FoldedArrays(jobs, job -> isTable && table.foldsArrays() && wanted.test(job));
      List<Job> listed = JobListing.select(jobs, wanted.and(arrays::shows), 0);
      if (format.isCsv()) {
        Csv csv = new Csv(invocation.terminal(), JOB_COLUMNS);
        var all =
            new JobAttributes(List.of("all", "suspended", "usage", "array_id", "array_index"));
        for (Job job : listed) {
          ObjectNode row = all.describe(job);
          row.setAll(row.withObjectProperty("usage"));
          csv.add(JobsPrinter.withNames(row));
        }
        return 0;
      }
      JobsPrinter printer =
          new JobsPrinter(
              invocation.terminal(),
              format.json.isSet(),
              table,
              moment.instant(state).plus(state.clockOffset()).seconds());
      JobAttributes attributes = new JobAttributes(printer.attributes());
      listed.forEach(job -> printer.add(arrays.describe(job, attributes)));
      printer.finish();
      return 0;
    }

    /** Only inactive jobs are purged, so other questions need no search for them. */
    private static boolean mayPassInactive(JsonNode constraint) {
      if (constraint.has("and")) {
        return constraint.get("and").valueStream().allMatch(JobsAt::mayPassInactive);
      }
      if (constraint.has("or")) {
        return constraint.get("or").valueStream().anyMatch(JobsAt::mayPassInactive);
      }
      return !constraint.has("states")
          || constraint
              .get("states")
              .valueStream()
              .anyMatch(mask -> (mask.asInt() & JobState.INACTIVE.bit()) != 0);
    }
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
      State state = source.ask(invocation, history -> moment.scene(history, invocation)).state();
      if (graph == null) {
        printNodes(new ResourceReport(state), invocation);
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

    private void printNodes(ResourceReport report, Invocation invocation) {
      if (format.isCsv()) {
        report.toJson().path("nodes").forEach(new Csv(invocation.terminal(), NODE_COLUMNS)::add);
      } else {
        new ResourcePrinter(invocation.terminal(), format.json.isSet()).print(report.toJson());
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
              invocation, history -> SourceArgument.job(moment.scene(history, invocation), typed));
      EventlogPrinter printer = new EventlogPrinter(invocation.terminal(), json.isSet());
      job.datedEventlog().forEach(logged -> printer.print(logged.toJson()));
      return 0;
    }
  }
}
