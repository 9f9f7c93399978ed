package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.PlainArguments;
import dev.daybook.cli.command.QuickParsedCommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.command.WallClock;
import dev.daybook.cli.print.Terminal;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code daybook jobs}. */
@Command(
    description = "List jobs: your active ones, unless an option says otherwise.",
    footer = {"  daybook jobs -A -f pending -q batch", "  daybook jobs --json last"})
public final class JobsCommand implements QuickParsedCommand {
  private static final int TABLE_ROWS = 1000;
  private static final long WATCH_NANOS = TimeUnit.SECONDS.toNanos(2);

  @Mixin FilterOptions filter = new FilterOptions();
  @Mixin JsonOption json = new JsonOption();
  @Mixin TableOptions table = new TableOptions();

  @Option(
      names = {"-w", "--watch"},
      description =
          "Show the table again every two seconds: until Ctrl-C, or until the jobs named have ended.")
  boolean watch;

  @Option(
      names = {"-c", "--count"},
      paramLabel = "N",
      description = "List at most N jobs; 0 is no limit. Default: 1000, or no limit with --json.")
  @Nullable Integer count;

  @Parameters(
      paramLabel = "ID",
      description = "List just these jobs, whatever their state. array:ID is each job of an array.")
  List<String> ids = new ArrayList<>();

  private long matched;
  private boolean anyActive;

  @Override
  public boolean take(String option, PlainArguments arguments) {
    return json.take(option) || filter.take(option, arguments);
  }

  @Override
  public void takeOperands(List<String> operands) {
    ids.addAll(operands);
  }

  @Override
  public int run(Invocation invocation) {
    if (!ids.isEmpty() && filter.narrows()) {
      throw new UsageException("give either job ids or filters, not both");
    }
    if (watch && json.isSet()) {
      throw new UsageException("--watch shows a table; programs can use daybook tail --follow");
    }
    // Resolved once, so that 'last' stays the same job.
    List<JobId> named = JobIds.resolve(ids, invocation);
    while (true) {
      var printer =
          new JobsPrinter(invocation.terminal(), json.isSet(), table, WallClock.now().seconds());
      matched = 0;
      anyActive = false;
      if (watch) {
        invocation.terminal().turnPage();
      }
      int code =
          ids.isEmpty() ? listMatching(invocation, printer) : listNamed(named, invocation, printer);
      if (!watch || (!ids.isEmpty() && !anyActive)) {
        return code;
      }
      invocation.terminal().flush();
      LockSupport.parkNanos(WATCH_NANOS);
    }
  }

  private int listMatching(Invocation invocation, JobsPrinter printer) {
    int limit = Objects.requireNonNullElse(count, json.isSet() ? 0 : TABLE_ROWS);
    if (limit < 0 || limit == Integer.MAX_VALUE) {
      throw new UsageException("--count: give a number of jobs, or 0 for no limit");
    }
    // One job more than the limit shows whether the list was cut.
    ObjectNode request = Json.object().put("max_entries", limit == 0 ? 0 : limit + 1);
    request.put("fold_arrays", !json.isSet() && table.foldsArrays());
    request.set("constraint", filter.constraint(invocation.caller().userid()));
    printer.attributes().forEach(request.putArray("attrs")::add);
    invocation.client().stream("job-list.list", request, batch -> add(batch, limit, printer));
    printer.finish();
    if (limit != 0 && matched > limit) {
      invocation.terminal().message("only the first " + limit + " are shown; --count 0 lists all");
    }
    return 0;
  }

  private void add(JsonNode batch, int limit, JobsPrinter printer) {
    for (JsonNode job : batch.path("jobs")) {
      matched++;
      if (limit == 0 || matched <= limit) {
        printer.add(job);
      }
    }
  }

  private int listNamed(List<JobId> jobs, Invocation invocation, JobsPrinter printer) {
    Terminal terminal = invocation.terminal();
    Map<JobId, Message> answers = new HashMap<>();
    invocation
        .client()
        .pipeline("job-list.list-id", jobs, JobIds.WINDOW, id -> ask(id, printer), answers::put);
    for (JobId id : jobs) {
      Message answer = Objects.requireNonNull(answers.get(id));
      if (answer.errnum() == 0) {
        JsonNode job = answer.json().path("job");
        printer.add(job);
        anyActive |= (job.path("state").asInt() & JobNames.ACTIVE) != 0;
        matched++;
      } else {
        terminal.message(JobIds.refusal(id, answer, terminal));
      }
    }
    if (matched > 0) {
      printer.finish();
    }
    return matched == jobs.size() ? 0 : 1;
  }

  private static JsonNode ask(JobId id, JobsPrinter printer) {
    ObjectNode request = JobIds.request(id);
    printer.attributes().forEach(request.putArray("attrs")::add);
    return request;
  }
}
