package dev.daybook.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.print.Csv;
import dev.daybook.cli.print.Terminal;
import dev.daybook.replay.usage.UsageKey;
import dev.daybook.replay.usage.UsageQuery;
import dev.daybook.replay.usage.UsageReport;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.format.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A question about usage and the form of its answer, as a picocli mixin. */
final class UsageOptions {
  @Option(
      names = "--by",
      split = ",",
      paramLabel = "KEY",
      description = "Group by any of user, bank, queue, node, day and month. Default: user.")
  List<String> by = new ArrayList<>();

  @Option(
      names = "--machine",
      description =
          "Split the machine's time into allocated, idle, down, drained and reserved instead.")
  boolean machine;

  @Mixin PeriodOptions period = new PeriodOptions();
  @Mixin FormatOptions format = new FormatOptions();

  UsageQuery query() {
    List<UsageKey> keys =
        by.stream()
            .map(key -> UsageException.parsing("--by", key, UsageKey::parse))
            .distinct()
            .toList();
    if (machine && !keys.stream().allMatch(UsageKey::isOfTime)) {
      throw new UsageException("--machine can be grouped only by day or month");
    }
    return new UsageQuery(
        keys.isEmpty() && !machine ? List.of(UsageKey.USER) : keys,
        period.start(),
        period.end(),
        LocalZone.rules());
  }

  void askBackend(Invocation invocation) {
    UsageQuery query = query();
    ObjectNode request =
        Json.object()
            .put("machine", machine)
            .put("tz", LocalZone.name())
            .put("since", query.since().seconds());
    query.keys().stream().map(UsageKey::label).forEach(request.putArray("by")::add);
    if (period.until != null) {
      request.put("until", query.until().seconds());
    }
    print(
        query,
        BackendAnswer.of("daybook.usage", request, invocation).items().stream(),
        invocation.terminal());
  }

  boolean isTable() {
    return !format.isCsv() && !format.json.isSet();
  }

  void print(UsageQuery query, Stream<? extends JsonNode> rows, Terminal terminal) {
    List<String> keys = query.keys().stream().map(UsageKey::label).toList();
    if (format.isCsv()) {
      List<String> figures = machine ? UsageReport.MACHINE_FIGURES : UsageReport.FIGURES;
      rows.forEachOrdered(
          new Csv(terminal, Stream.concat(keys.stream(), figures.stream()).toList())::add);
    } else if (format.json.isSet()) {
      rows.forEachOrdered(terminal::json);
    } else {
      (machine ? UsageTables.ofMachine(keys, rows) : UsageTables.ofJobs(keys, rows))
          .print(terminal);
    }
  }
}
