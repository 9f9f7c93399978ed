package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.print.Table;
import dev.daybook.cli.print.Terminal;
import dev.daybook.replay.user.UserNames;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.query.JobAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Prints RFC 43 job objects: as JSON while they come, or as a table at {@link #finish}. */
public final class JobsPrinter {
  /** All that a table or a spreadsheet may show. */
  public static final List<String> FOR_TABLE =
      List.of(
          "all",
          "suspended",
          "usage",
          "array_id",
          "array_index",
          "ngpus",
          "memory_bytes",
          "source_id",
          "user");

  private static final int JOBS_PER_LOOKUP = 2000;

  private final List<JsonNode> unnamed = new ArrayList<>();
  private final Terminal terminal;
  private final boolean json;
  private final JobColumn.Reader reader;
  private final List<JobColumn> columns;
  private final Table table = new Table();

  /** {@code now}, in epoch seconds, is what running jobs' times are counted up to. */
  public JobsPrinter(Terminal terminal, boolean json, TableOptions options, double now) {
    options.requireTable(!json);
    this.terminal = terminal;
    this.json = json;
    this.reader = new JobColumn.Reader(terminal, now);
    this.columns =
        options.columns.isEmpty()
            ? List.copyOf(JobColumn.USUAL)
            : options.columns.stream().map(JobColumn::named).toList();
    for (JobColumn column : columns) {
      column.heading.accept(table, column.name());
      if (options.columns.isEmpty() && JobColumn.OPTIONAL.contains(column)) {
        table.optional();
      }
    }
  }

  /** The attributes to ask for. */
  public List<String> attributes() {
    return json ? JobAttributes.EVERYTHING : FOR_TABLE;
  }

  public void add(JsonNode job) {

    unnamed.add(job);
    if (unnamed.size() == JOBS_PER_LOOKUP) {
      addRows();
    }
  }

  private void addRows() {
    UserNames.learn(
        unnamed.stream().filter(job -> !job.has("user")).map(job -> job.path("userid").asLong()));
    unnamed.forEach(json ? job -> terminal.json(withNames(job)) : this::addRow);
    unnamed.clear();
  }

  private void addRow(JsonNode job) {
    table.row(
        columns.stream().map(column -> column.cell.apply(job, reader)).toArray(String[]::new));
  }

  public void finish() {
    addRows();
    if (!json) {
      table.print(terminal);
    }
  }

  /** A job as {@code --json} prints it. */
  public static ObjectNode withNames(JsonNode job) {
    ObjectNode named = Json.object();
    named.set("id", job.path("id"));
    named.put("jobid", JobIds.read(job.path("id")).toString());
    for (Map.Entry<String, JsonNode> attribute : job.properties()) {
      JsonNode value = attribute.getValue();
      switch (attribute.getKey()) {
        case "state" -> named.put("state", JobNames.state(value.asInt()));
        case "result" -> named.put("result", JobNames.result(value.asInt()));
        default -> named.set(attribute.getKey(), value);
      }
    }
    return job.has("userid") ? named.put("user", userOf(job)) : named;
  }

  static String userOf(JsonNode job) {
    return job.has("user") || !job.has("userid")
        ? job.path("user").asText()
        : UserNames.of(job.path("userid").asLong());
  }
}
