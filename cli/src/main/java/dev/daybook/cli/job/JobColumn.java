package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.print.Table;
import dev.daybook.cli.print.Terminal;
import dev.daybook.cli.print.Text;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Sizes;
import dev.daybook.statemachine.format.WaitStatus;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.query.FoldedArrays;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a table of jobs can show. */
enum JobColumn {
  JOBID(Table::word, JobColumn::id),
  QUEUE(Table::text, attribute("queue")),
  USER(Table::text, (job, reader) -> JobsPrinter.userOf(job)),
  NAME(Table::text, attribute("name")),
  STATE(Table::word, (job, reader) -> state(job)),
  TASKS(Table::number, ofOneJob(attribute("ntasks"))),
  NODES(Table::number, ofOneJob(attribute("nnodes"))),
  TIME(Table::number, ofOneJob(JobColumn::runTime)),
  CPU(
      Table::number,
      ofOneJob(
          (job, reader) ->
              job.has("usage") ? Text.duration(job.at("/usage/cpu_seconds").asDouble()) : "")),
  MEMORY(
      Table::number,
      ofOneJob(
          (job, reader) ->
              job.has("usage") ? Sizes.format(job.at("/usage/max_rss_bytes").asLong()) : "")),
  INFO(Table::text, JobColumn::info),
  BANK(Table::text, attribute("bank")),
  INDEX(Table::number, ofOneJob(attribute("array_index"))),
  CORES(Table::number, ofOneJob(attribute("ncores"))),
  GPUS(Table::number, ofOneJob(attribute("ngpus"))),
  HOSTS(Table::text, ofOneJob(attribute("nodelist"))),
  LIMIT(
      Table::number,
      (job, reader) ->
          job.path("duration").asDouble() > 0
              ? Text.duration(job.path("duration").asDouble())
              : ""),
  URGENCY(Table::number, attribute("urgency")),
  PRIORITY(Table::number, attribute("priority")),
  SUBMITTED(Table::word, time("t_submit")),
  STARTED(Table::word, ofOneJob(time("t_run"))),
  ENDED(Table::word, ofOneJob(time("t_cleanup"))),
  EXIT(
      Table::number,
      ofOneJob(
          (job, reader) ->
              job.has("waitstatus")
                  ? Integer.toString(WaitStatus.exitCode(job.path("waitstatus").asInt()))
                  : "")),
  CWD(Table::text, attribute("cwd"));

  static final Set<JobColumn> USUAL = EnumSet.range(JOBID, INFO);

  /** Of the usual columns, those that give way on a narrow screen. */
  static final Set<JobColumn> OPTIONAL = EnumSet.of(TASKS, CPU, MEMORY);

  /** Who reads the table and when, in epoch seconds. Running jobs' times are counted up to then. */
  record Reader(Terminal terminal, double now) {}

  @SuppressWarnings("ImmutableEnumChecker") // It has no state.
  final BiConsumer<Table, String> heading;

  @SuppressWarnings("ImmutableEnumChecker") // It has no state.
  final BiFunction<JsonNode, Reader, String> cell;

  JobColumn(BiConsumer<Table, String> heading, BiFunction<JsonNode, Reader, String> cell) {
    this.heading = heading;
    this.cell = cell;
  }

  static JobColumn named(String typed) {
    String name = typed.strip().toUpperCase(Locale.ROOT);
    return Stream.of(values())
        .filter(column -> column.name().equals(name.equals("ID") ? "JOBID" : name))
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "--columns: "
                        + FormatException.quote(typed)
                        + " is not one of "
                        + Arrays.toString(values()).toLowerCase(Locale.ROOT)));
  }

  private static BiFunction<JsonNode, Reader, String> attribute(String name) {
    return (job, reader) -> job.path(name).asText();
  }

  private static BiFunction<JsonNode, Reader, String> time(String name) {
    return (job, reader) -> job.has(name) ? Text.time(job.path(name).asDouble()) : "";
  }

  /** Empty in an array's row, where it would pass for the whole array's. */
  private static BiFunction<JsonNode, Reader, String> ofOneJob(
      BiFunction<JsonNode, Reader, String> cell) {
    return (job, reader) -> job.has(FoldedArrays.COUNTS) ? "" : cell.apply(job, reader);
  }

  private static String id(JsonNode job, Reader reader) {
    return (job.has(FoldedArrays.COUNTS) ? Prerequisite.ARRAY : "")
        + JobIds.shown(job, reader.terminal);
  }

  private static String state(JsonNode job) {
    if (job.has("result")) {
      return JobNames.result(job.path("result").asInt());
    }
    return job.path("suspended").asBoolean()
        ? "SUSPENDED"
        : JobNames.state(job.path("state").asInt());
  }

  private static String runTime(JsonNode job, Reader reader) {
    double start = job.path("t_run").asDouble();
    double end = job.path("t_cleanup").asDouble();
    return start == 0 ? "" : Text.duration((end == 0 ? reader.now : end) - start);
  }

  /** Where the job runs, what it waits for, or how it went wrong. An array has its counts. */
  private static String info(JsonNode job, Reader reader) {
    if (job.has(FoldedArrays.COUNTS)) {
      return job.path(FoldedArrays.COUNTS)
          .propertyStream()
          .map(count -> count.getValue() + " " + count.getKey())
          .collect(Collectors.joining(", "));
    }
    StringJoiner info = new StringJoiner(" ");
    if (job.has("nodelist")) {
      info.add(job.path("nodelist").asText());
    }
    if ((job.path("state").asInt() & JobNames.PENDING) != 0) {
      addWait(job, reader.now, info);
    }
    String note = job.path("exception_note").asText();
    if (!note.isEmpty()) {
      info.add(job.path("exception_type").asText() + ": " + note);
    } else if (job.path("waitstatus").asInt() != 0) {
      info.add("exit " + WaitStatus.exitCode(job.path("waitstatus").asInt()));
    }
    return info.toString();
  }

  private static void addWait(JsonNode job, double now, StringJoiner info) {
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
            dependency -> info.add(Prerequisite.readable(dependency.asText(), LocalZone.rules())));
  }
}
