package dev.daybook.replay.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.Histories;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.usage.UsageKey;
import dev.daybook.replay.usage.UsageQuery;
import dev.daybook.replay.usage.UsageReport;
import dev.daybook.scheduler.simulation.World;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds exports against usage and against each other, in the histories of the fault simulation. */
class SqliteExportTest {
  private static final long SEEDS = Long.getLong("seeds", 25);
  private static final List<String> TABLES =
      List.of("jobs", "allocations", "events", "node_events", "cluster_events");

  /** It uses the eventlogs, and not {@code run_seconds}, which is worked out as usage is. */
  private static final String CORE_SECONDS_BY_USER =
      """
      WITH suspended AS (
        SELECT job_id, sum(coalesce(next, t_cleanup) - timestamp) AS seconds
        FROM (SELECT job_id, name AS event, timestamp, lead(timestamp) OVER (PARTITION BY job_id ORDER BY number) AS next
              FROM events WHERE name IN ('suspend', 'resume'))
        JOIN jobs ON id = job_id WHERE event = 'suspend' GROUP BY job_id)
      SELECT user, sum(ncores * (t_cleanup - t_run - coalesce(seconds, 0))) FROM jobs LEFT JOIN suspended ON id = job_id GROUP BY user
      """;

  @TempDir Path dir;

  private static History simulated(long seed) {
    World world = new World(seed);
    world.run();
    return Histories.of(world.log);
  }

  private static List<List<Object>> query(Path file, String sql) throws SQLException {
    List<List<Object>> rows = new ArrayList<>();
    try (Connection database = Sqlite.open(file, true);
        Statement statement = database.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(result.getObject(column));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  private static void assertSame(
      List<ObjectNode> usage, String key, String figure, double scale, List<List<Object>> sql) {
    Map<String, Double> expected = new HashMap<>();
    sql.forEach(
        row ->
            expected.put(
                (String) row.get(0), row.get(1) == null ? 0 : ((Number) row.get(1)).doubleValue()));
    for (JsonNode row : usage) {
      assertThat(row.path(figure).asDouble() * scale)
          .as("%s of %s", figure, row)
          .isCloseTo(expected.getOrDefault(row.path(key).asText(), 0.0), within(0.01));
    }
    assertThat(usage).map(row -> row.path(key).asText()).containsAll(expected.keySet());
  }

  private static List<ObjectNode> usage(History history, UsageKey key) throws IOException {
    return UsageReport.of(
            history,
            Until.END,
            new UsageQuery(
                List.of(key), Timestamp.EPOCH, Timestamp.NEVER, ZoneOffset.UTC.getRules()),
            job -> true)
        .rows()
        .toList();
  }

  @Test
  void usageEqualsTheSameSumsOverTheExport() throws IOException, SQLException {
    Set<Object> seen = new HashSet<>();
    int checkedByEventlogs = 0;
    for (long seed = 0; seed < SEEDS; seed++) {
      History history = simulated(seed);
      Path file = dir.resolve(seed + ".db");
      SqliteExport.write(history, Until.END, file);

      List<ObjectNode> byUser = usage(history, UsageKey.USER);
      Map<String, String> sums =
          Map.of(
              "jobs",
              "count(*)",
              "failed",
              "sum(result = 'FAILED')",
              "mean_wait",
              "avg(wait_seconds)",
              "core_hours",
              "sum(ncores * run_seconds)",
              "gpu_hours",
              "sum(ngpus * run_seconds)",
              "node_hours",
              "sum(nnodes * run_seconds)");
      for (Map.Entry<String, String> sum : sums.entrySet()) {
        assertSame(
            byUser,
            "user",
            sum.getKey(),
            sum.getKey().endsWith("hours") ? 3600 : 1,
            query(file, "SELECT user, " + sum.getValue() + " FROM jobs GROUP BY user"));
      }
      assertSame(
          usage(history, UsageKey.NODE),
          "node",
          "core_hours",
          3600,
          query(
              file,
              "SELECT host, sum(allocations.ncores * run_seconds) FROM allocations JOIN jobs ON id = job_id GROUP BY host"));
      // Events are dated as the clock read, so their differences are times only where it did not
      // step during a suspension.
      if (query(
              file,
              "SELECT 1 FROM events JOIN jobs ON id = job_id WHERE events.name = 'alloc' AND abs(timestamp - t_run) > 0.001 AND id IN (SELECT job_id FROM events WHERE name = 'suspend')")
          .isEmpty()) {
        assertSame(byUser, "user", "core_hours", 3600, query(file, CORE_SECONDS_BY_USER));
        checkedByEventlogs++;
      }
      query(file, "SELECT name FROM events UNION SELECT name FROM cluster_events")
          .forEach(seen::addAll);
    }
    assertThat(seen).contains("suspend", "resume", "requeue", "flux-restart", "clock-step");
    assertThat(checkedByEventlogs).isGreaterThan((int) SEEDS / 2);
  }

  @Test
  void anExportMadeInStepsEqualsOneMadeAtOnce() throws IOException, SQLException {
    History history = simulated(3);
    Path steps = dir.resolve("in steps?.db");
    Path whole = dir.resolve("whole.db");
    for (long seq = 1; seq < history.at(Until.END).seq(); seq += 37) {
      SqliteExport.write(history, Until.seq(seq), steps);
    }
    SqliteExport.write(history, Until.END, steps);
    SqliteExport.write(history, Until.END, whole);

    for (String table : TABLES) {
      assertThat(query(steps, "SELECT * FROM " + table))
          .isNotEmpty()
          .isEqualTo(query(whole, "SELECT * FROM " + table));
    }
    assertThat(SqliteExport.write(history, Until.END, whole)).isZero();
  }

  @Test
  void aFileThatIsNotThisHistorysIsLeftAlone() throws IOException {
    Path file = dir.resolve("history.db");
    SqliteExport.write(simulated(1), Until.END, file);
    byte[] before = Files.readAllBytes(file);

    assertThatThrownBy(() -> SqliteExport.write(simulated(2), Until.END, file))
        .hasMessageContaining("name a new file");
    assertThat(file).hasBinaryContent(before);
    Path notes =
        Files.writeString(
            dir.resolve("notes"),
            "Not a database, though it is long enough to be taken for one.\n".repeat(9));
    assertThatThrownBy(() -> SqliteExport.write(simulated(1), Until.END, notes))
        .hasMessageContaining("not a database");
  }
}
