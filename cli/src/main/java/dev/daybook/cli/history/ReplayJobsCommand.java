package dev.daybook.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.job.FilterOptions;
import dev.daybook.cli.job.JobsPrinter;
import dev.daybook.cli.job.TableOptions;
import dev.daybook.cli.print.Csv;
import dev.daybook.cli.print.Terminal;
import dev.daybook.cli.print.Text;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.user.UserNames;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.query.FoldedArrays;
import dev.daybook.statemachine.query.JobAttributes;
import dev.daybook.statemachine.query.JobFilter;
import dev.daybook.statemachine.query.JobListing;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code daybook replay jobs}. */
@Command(
    name = "jobs",
    description =
        "List every job, inactive and purged ones too. A guest gets their own from the backend.",
    footer = {
      "  daybook replay jobs --at -2h -f pending",
      "  daybook replay jobs --since 2026-11-01 --bank physics --csv"
    })
final class ReplayJobsCommand implements Subcommand {
  /** The id is in F58 only: a spreadsheet would round the integer. */
  private static final List<String> CSV_COLUMNS =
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
          "array_index",
          "user",
          "source_id",
          "ngpus",
          "memory_bytes",
          "submitted",
          "started",
          "ended");

  private static final Map<String, String> READABLE_TIMES =
      Map.of("t_submit", "submitted", "t_run", "started", "t_cleanup", "ended");

  /**
   * @param now the date that running jobs' times are counted up to
   */
  private record Listing(Jobs jobs, Predicate<Job> wanted, double now) {}

  @Mixin SourceArgument source = new SourceArgument();
  @Mixin InstantOptions moment = new InstantOptions();
  @Mixin PeriodOptions period = new PeriodOptions();
  @Mixin FilterOptions filter = new FilterOptions();
  @Mixin TableOptions table = new TableOptions();
  @Mixin FormatOptions format = new FormatOptions();

  @Override
  public int run(Invocation invocation) throws IOException {
    boolean isTable = !format.isCsv() && !format.json.isSet();
    table.requireTable(isTable);
    boolean folds = isTable && table.foldsArrays();
    if (source.isOutOfReach(invocation)) {
      askBackend(invocation, folds);
      return 0;
    }
    Listing listing = source.ask(invocation, history -> select(history, invocation));
    var arrays = new FoldedArrays(listing.jobs, job -> folds && listing.wanted.test(job));
    List<Job> listed = JobListing.select(listing.jobs, listing.wanted.and(arrays::shows), 0);
    UserNames.learn(listed.stream().filter(job -> job.imported() == null).map(Job::userid));
    var attributes =
        new JobAttributes(format.json.isSet() ? JobAttributes.EVERYTHING : JobsPrinter.FOR_TABLE);
    print(
        listed.stream().map(job -> arrays.describe(job, attributes))::forEachOrdered,
        listing.now,
        invocation.terminal());
    return 0;
  }

  private Listing select(History history, Invocation invocation) throws IOException {
    JsonNode constraint = constraint(history.origin().kind().isLog());
    Predicate<Job> wanted = JobFilter.parse(constraint);
    History.Scene scene = moment.scene(history, invocation);
    Jobs jobs = mayPassInactive(constraint) ? scene.select(wanted) : scene.state().jobs();
    return new Listing(
        jobs, wanted, moment.instant(scene.state()).plus(scene.state().clockOffset()).seconds());
  }

  /** A period has the jobs that were active at some time in it. */
  private JsonNode constraint(boolean namesItsUsers) {
    ObjectNode constraint = filter.constraintOnHistory(namesItsUsers);
    if (period.since != null) {
      constraint
          .withArrayProperty("and")
          .addObject()
          .putArray("not")
          .addObject()
          .putArray("t_inactive")
          .add("<" + Math.max(0, period.start().seconds()));
    }
    if (period.until != null) {
      constraint
          .withArrayProperty("and")
          .addObject()
          .putArray("t_submit")
          .add("<" + Math.max(0, period.end().seconds()));
    }
    return constraint;
  }

  /** Only inactive jobs are purged, so other questions need no search for them. */
  private static boolean mayPassInactive(JsonNode constraint) {
    if (constraint.has("and")) {
      return constraint.get("and").valueStream().allMatch(ReplayJobsCommand::mayPassInactive);
    }
    if (constraint.has("or")) {
      return constraint.get("or").valueStream().anyMatch(ReplayJobsCommand::mayPassInactive);
    }
    return !constraint.has("states")
        || constraint
            .get("states")
            .valueStream()
            .anyMatch(mask -> (mask.asInt() & JobState.INACTIVE.bit()) != 0);
  }

  private void askBackend(Invocation invocation, boolean folds) {
    ObjectNode request =
        moment.addTo(Json.object().put("fold_arrays", folds).set("constraint", constraint(false)));
    JobAttributes.EVERYTHING.forEach(request.putArray("attrs")::add);
    BackendAnswer answer = BackendAnswer.of("daybook.past-jobs", request, invocation);
    print(answer.items()::forEach, answer.head().path("now").asDouble(), invocation.terminal());
  }

  private void print(Consumer<Consumer<JsonNode>> jobs, double now, Terminal terminal) {
    if (format.isCsv()) {
      Csv csv = new Csv(terminal, CSV_COLUMNS);
      jobs.accept(job -> csv.add(flattened(job)));
    } else {
      JobsPrinter printer = new JobsPrinter(terminal, format.json.isSet(), table, now);
      jobs.accept(printer::add);
      printer.finish();
    }
  }

  private static JsonNode flattened(JsonNode job) {
    ObjectNode row = JobsPrinter.withNames(job);
    row.setAll(row.withObjectProperty("usage"));
    READABLE_TIMES.forEach(
        (seconds, readable) -> {
          if (row.has(seconds)) {
            row.put(readable, Text.spreadsheetTime(row.path(seconds).asDouble()));
          }
        });
    return row;
  }
}
