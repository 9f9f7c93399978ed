package dev.daybook.replay.source.accounting;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.export.Sqlite;
import dev.daybook.scheduler.config.Quota;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns the banks, users and limits of a flux-accounting database into Daybook's configuration. */
public final class FluxAccounting {
  /** What flux-accounting stores for a user whom it could not look up. */
  private static final long NOBODY = 65_534;

  private static final Map<String, String> USER_LIMITS =
      Map.of(
          "max_running_jobs",
          "running-jobs",
          "max_active_jobs",
          "active-jobs",
          "max_nodes",
          "nnodes",
          "max_cores",
          "ncores");
  private static final Map<String, String> QUEUE_LIMITS =
      Map.of("max_running_jobs", "running-jobs", "max_nodes_per_assoc", "nnodes");

  /**
   * The lines of the configuration, and notes on what has no counterpart or a different meaning.
   */
  public record Converted(List<String> toml, List<String> notes) {}

  private final List<JsonNode> banks;
  private final List<JsonNode> associations;
  private final List<JsonNode> queues;
  private final List<String> toml = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  private FluxAccounting(Connection database) throws SQLException {
    banks = activeRows(database, "SELECT * FROM bank_table ORDER BY bank");
    Set<JsonNode> names = banks.stream().map(bank -> bank.path("bank")).collect(Collectors.toSet());
    associations =
        activeRows(database, "SELECT * FROM association_table ORDER BY username").stream()
            .filter(row -> names.contains(row.path("bank")))
            .toList();
    queues = activeRows(database, "SELECT * FROM queue_table ORDER BY queue");
  }

  public static Converted convert(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new NoSuchFileException(file.toString());
    }
    try (Connection database = Sqlite.open(file, true)) {
      return new FluxAccounting(database).convert();
    } catch (SQLException e) {
      throw new IOException(
          Sqlite.failure(file, e).getMessage() + "; name the database of flux-accounting", e);
    }
  }

  /** Columns differ between versions, so each is taken by its name if it is there. */
  private static List<JsonNode> activeRows(Connection database, String query) throws SQLException {
    List<JsonNode> rows = new ArrayList<>();
    try (Statement statement = database.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      while (result.next()) {
        ObjectNode row = Json.object();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.put(
              result.getMetaData().getColumnName(column),
              Objects.requireNonNullElse(result.getString(column), ""));
        }
        if (row.path("active").asInt(1) != 0) {
          rows.add(row);
        }
      }
    }
    return rows;
  }

  private Converted convert() throws IOException {
    if (banks.isEmpty()) {
      throw new IOException("the database has no active bank");
    }
    toml.addAll(List.of("[daybook.priority]", "type = \"multifactor\"", "require-bank = true"));
    Map<JsonNode, List<JsonNode>> byBank =
        associations.stream().collect(Collectors.groupingBy(row -> row.path("bank")));
    Map<JsonNode, Long> banksByUser =
        associations.stream()
            .collect(Collectors.groupingBy(row -> row.path("username"), Collectors.counting()));
    banks.forEach(
        bank -> addBank(bank, byBank.getOrDefault(bank.path("bank"), List.of()), banksByUser));
    queues.forEach(this::addQueue);
    noteIfAny(associations, "projects", value -> !value.matches("[*,]*"), "users' projects");
    noteIfAny(banks, "priority", FluxAccounting::isPositive, "banks' priorities");
    noteIfAny(
        queues,
        "priority",
        FluxAccounting::isPositive,
        "queues' priorities, for which there is queues.NAME.priority-factor");
    noteIfAny(
        associations,
        "job_usage",
        FluxAccounting::isPositive,
        "past usage, so fair shares begin level");
    noteIfAny(associations, "max_sched_jobs", FluxAccounting::isLimit, "users' max_sched_jobs");
    Stream.of(
            "max_sched_jobs",
            "max_sched_nodes_per_assoc",
            "max_sched_cores_per_assoc",
            "max_nodes",
            "max_cores")
        .forEach(column -> noteIfAny(queues, column, FluxAccounting::isLimit, "queues' " + column));
    return new Converted(toml, notes);
  }

  /** The limits that most of a bank's users have are the bank's, and the others have their own. */
  private void addBank(JsonNode bank, List<JsonNode> members, Map<JsonNode, Long> banksByUser) {
    String table = "daybook.priority.banks." + bank.path("bank");
    toml.addAll(
        List.of("", "[" + table + "]", "shares = " + shares(bank, "bank " + bank.path("bank"))));
    if (!bank.path("parent_bank").asText().isEmpty()) {
      toml.add("parent = " + bank.path("parent_bank"));
    }
    if (members.isEmpty()) {
      return;
    }
    String usual =
        members.stream()
            .collect(
                Collectors.groupingBy(
                    member -> limits(member, USER_LIMITS), TreeMap::new, Collectors.counting()))
            .entrySet()
            .stream()
            .max(Map.Entry.comparingByValue())
            .orElseThrow()
            .getKey();
    toml.addAll(List.of("limits.per-user = " + usual, "[" + table + ".users]"));
    for (JsonNode member : members) {
      long shares = shares(member, "user " + member.path("username"));
      StringBuilder more = new StringBuilder();
      if (banksByUser.getOrDefault(member.path("username"), 0L) > 1
          && member.path("default_bank").equals(bank.path("bank"))) {
        more.append(", default = true");
      }
      if (!limits(member, USER_LIMITS).equals(usual)) {
        long userid = member.path("userid").asLong(NOBODY);
        more.append(userid == NOBODY ? "" : ", userid = " + userid)
            .append(", limits = ")
            .append(limits(member, USER_LIMITS));
      }
      toml.add(
          member.path("username")
              + " = "
              + (more.isEmpty() ? shares : "{ shares = " + shares + more + " }"));
    }
  }

  private long shares(JsonNode row, String whose) {
    if (row.path("shares").asLong() < 1) {
      notes.add(whose + " has no shares, and is given 1, which is the least");
    }
    return Math.max(1, row.path("shares").asLong());
  }

  /** Flux-accounting refuses a queue that it knows to every user whose list lacks it. */
  private void addQueue(JsonNode queue) {
    List<String> allowed =
        associations.stream()
            .filter(
                member ->
                    List.of(member.path("queues").asText().split(",", -1))
                        .contains(queue.path("queue").asText()))
            .map(member -> member.path("username").toString())
            .distinct()
            .toList();
    toml.addAll(
        List.of(
            "",
            "[daybook.queues." + queue.path("queue") + ".policy]",
            "limits.per-user = " + limits(queue, QUEUE_LIMITS),
            "access.allow-user = [" + String.join(", ", allowed) + "]"));
    notes.add(
        "queue "
            + queue.path("queue")
            + ": its limits and its list of users now hold for each user, whichever bank they use");
  }

  private static String limits(JsonNode row, Map<String, String> keysByColumn) {
    return new TreeMap<>(keysByColumn)
        .entrySet().stream()
            .map(
                key ->
                    key.getValue()
                        + " = "
                        + (isLimit(row.path(key.getKey()).asText())
                            ? row.path(key.getKey()).asText()
                            : "-1"))
            .collect(Collectors.joining(", ", "{ ", " }"));
  }

  private static boolean isLimit(String value) {
    return value.matches("\\d{1,10}") && Long.parseLong(value) < Quota.UNLIMITED;
  }

  private static boolean isPositive(String value) {
    return value.matches("[0.]*[1-9].*");
  }

  private void noteIfAny(List<JsonNode> rows, String column, Predicate<String> isSet, String what) {
    if (rows.stream().anyMatch(row -> isSet.test(row.path(column).asText()))) {
      notes.add("not converted: " + what);
    }
  }
}
