package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Users;
import dev.daybook.cli.print.Table;
import dev.daybook.cli.print.Terminal;
import dev.daybook.cli.print.Text;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.WaitStatus;
import dev.daybook.statemachine.job.Prerequisite;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Prints RFC 43 job objects: as JSON while they come, or as a table at {@link #finish}. */
public final class JobsPrinter {
  private static final List<String> FOR_JSON = List.of("all", "R", "suspended");
  private static final List<String> FOR_TABLE = List.of("all", "suspended");

  private static final int JOBS_PER_LOOKUP = 2000;

  private final List<JsonNode> unnamed = new ArrayList<>();
  private final Terminal terminal;
  private final boolean json;
  private final double now;
  private final Users users = new Users();
  private final Table table =
      new Table()
          .word("JOBID")
          .text("QUEUE")
          .text("USER")
          .text("NAME")
          .word("STATE")
          .number("TASKS")
          .optional()
          .number("NODES")
          .number("TIME")
          .text("INFO");

  /** {@code now}, in epoch seconds, is what running jobs' times are counted up to. */
  public JobsPrinter(Terminal terminal, boolean json, double now) {
    this.terminal = terminal;
    this.json = json;
    this.now = now;
  }

  /** The attributes to ask for. */
  public List<String> attributes() {
    return json ? FOR_JSON : FOR_TABLE;
  }

  public void add(JsonNode job) {
    if (json) {
      terminal.json(withNames(job));
      return;
    }
    unnamed.add(job);
    if (unnamed.size() == JOBS_PER_LOOKUP) {
      addRows();
    }
  }

  private void addRows() {
    users.learn(unnamed.stream().map(job -> job.path("userid").asLong()));
    unnamed.forEach(this::addRow);
    unnamed.clear();
  }

  private void addRow(JsonNode job) {
    table.row(
        terminal.id(JobIds.read(job.path("id"))),
        job.path("queue").asText(),
        job.has("userid") ? users.name(job.path("userid").asLong()) : "",
        job.path("name").asText(),
        status(job),
        job.path("ntasks").asText(),
        job.path("nnodes").asText(),
        runTime(job),
        info(job));
  }

  public void finish() {
    if (!json) {
      addRows();
      table.print(terminal);
    }
  }

  /** A job as {@code --json} prints it. */
  public static JsonNode withNames(JsonNode job) {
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
    return named;
  }

  private static String status(JsonNode job) {
    if (job.has("result")) {
      return JobNames.result(job.path("result").asInt());
    }
    boolean suspended = job.path("suspended").asBoolean();
    return suspended ? "SUSPENDED" : JobNames.state(job.path("state").asInt());
  }

  private String runTime(JsonNode job) {
    double start = job.path("t_run").asDouble();
    double end = job.path("t_cleanup").asDouble();
    return start == 0 ? "" : Text.duration((end == 0 ? now : end) - start);
  }

  /** Where the job runs, what it waits for, or how it went wrong. */
  private String info(JsonNode job) {
    StringJoiner info = new StringJoiner(" ");
    if (job.has("nodelist")) {
      info.add(job.path("nodelist").asText());
    }
    if ((job.path("state").asInt() & JobNames.PENDING) != 0) {
      if (job.path("urgency").asInt(-1) == Urgency.HOLD) {
        info.add("held");
      }
      JsonNode refusal = job.at("/annotations/sched/reason_pending");
      if (refusal.isTextual()) {
        info.add("refused: " + refusal.asText());
      }
      JsonNode estimate = job.at("/annotations/sched/t_estimate");
      if (estimate.isNumber()) {
        info.add("eta " + Text.duration(estimate.asDouble() - now));
      }
      job.path("dependencies")
          .forEach(
              dependency ->
                  info.add(Prerequisite.readable(dependency.asText(), LocalZone.rules())));
    }
    String note = job.path("exception_note").asText();
    if (!note.isEmpty()) {
      info.add(job.path("exception_type").asText() + ": " + note);
    } else if (job.path("waitstatus").asInt() != 0) {
      info.add("exit " + WaitStatus.exitCode(job.path("waitstatus").asInt()));
    }
    return info.toString();
  }
}
