package dev.daybook.replay.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.daybook.replay.usage.Charge;
import dev.daybook.replay.user.UserNames;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.EventJson;
import dev.daybook.statemachine.event.EventTimes;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.UnknownFact;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.format.WaitStatus;
import dev.daybook.statemachine.job.HostUse;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobSize;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The tables of an export. Writing what is there already changes nothing, so any part may be done
 * again.
 */
final class ExportDatabase implements AutoCloseable {
  /** "DayB", in the place where SQLite files say whose they are. */
  private static final int APPLICATION_ID = 0x44617942;

  private static final int SCHEMA_VERSION = 1;
  private static final int BATCH_ROWS = 4096;

  /**
   * How far an earlier export came.
   *
   * @param source what it was of
   * @param time that of the record, which tells if the history has forked since
   */
  record Checkpoint(String source, long seq, Timestamp time) {}

  private final Connection connection;
  private final Map<String, PreparedStatement> statements = new HashMap<>();

  /**
   * The statement that adds a row to each table. Its rows wait in a batch, which a query does not
   * see.
   */
  private final Map<String, String> inserts = new HashMap<>();

  private int batched;

  ExportDatabase(Path file) throws SQLException, IOException {
    connection = Sqlite.open(file, false);
    try {
      connection.setAutoCommit(false);
      if (number("SELECT count(*) FROM sqlite_schema") == 0) {
        create();
      } else if (number("PRAGMA application_id") != APPLICATION_ID
          || number("PRAGMA user_version") != SCHEMA_VERSION) {
        throw new IOException(
            file + " is a database, but no export that this Daybook can add to; name a new file");
      }
    } catch (SQLException | IOException e) {
      connection.close();
      throw e;
    }
  }

  private void create() throws SQLException, IOException {
    try (InputStream schema =
            requireNonNull(ExportDatabase.class.getResourceAsStream("schema.sql"));
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(
          new String(schema.readAllBytes(), UTF_8)
              + "PRAGMA application_id = "
              + APPLICATION_ID
              + "; PRAGMA user_version = "
              + SCHEMA_VERSION);
    }
  }

  private long number(String query) throws SQLException {
    try (ResultSet result = prepared(query).executeQuery()) {
      return result.next() ? result.getLong(1) : 0;
    }
  }

  Optional<Checkpoint> checkpoint() throws SQLException {
    try (ResultSet row = prepared("SELECT source, seq, seq_time FROM export").executeQuery()) {
      return row.next()
          ? Optional.of(
              new Checkpoint(row.getString(1), row.getLong(2), new Timestamp(row.getLong(3))))
          : Optional.empty();
    }
  }

  /** Makes all that was written so far last, together with how far that is. */
  void commit(Checkpoint reached) throws SQLException {
    prepared("DELETE FROM export").executeUpdate();
    insert("export", reached.source, reached.seq, reached.time.micros());
    flush();
    connection.commit();
  }

  /**
   * Takes each job once in an export. Returns false if it is there, and had ended when it was
   * written.
   */
  boolean write(Job job, Timestamp now) throws SQLException {
    long id = job.id().value();
    try (ResultSet known = prepared("SELECT state FROM jobs WHERE id = ?", id).executeQuery()) {
      if (known.next()) {
        if (known.getString(1).equals(JobState.INACTIVE.name())) {
          return false;
        }
        remove(job.id());
      }
    }
    insertJob(job, Charge.of(job, now));
    insertAllocations(job);
    int number = 0;
    for (Job.Logged logged : job.datedEventlog()) {
      insert(
          "events",
          id,
          number++,
          logged.time().seconds(),
          logged.event().eventName(),
          logged.event() instanceof JobEvent.Plain
              ? "{}"
              : Json.text(EventJson.context(logged.event())));
    }
    return true;
  }

  private void insertJob(Job job, Charge charge) throws SQLException {
    JobSize size = charge.size();
    JobEvent.Raised raised = job.worstException();
    JobEvent.Measured used = job.usage();
    insert(
        "jobs",
        job.id().value(),
        job.id().f58Plain(),
        job.imported() == null ? null : job.imported().sourceId(),
        UserNames.of(job),
        job.lacks(UnknownFact.USERID) ? null : job.userid(),
        job.jobspec().bank(),
        job.jobspec().queue(),
        job.name(),
        job.state().name(),
        job.result() == null ? null : job.result().name(),
        job.waitStatus().isPresent() ? WaitStatus.exitCode(job.waitStatus().getAsInt()) : null,
        raised == null ? null : raised.exceptionType(),
        raised == null ? null : raised.note(),
        positive(size.nodes()),
        positive(size.cores()),
        job.lacks(UnknownFact.GPUS) ? null : size.gpus(),
        positive(size.memoryBytes()),
        charge.hosts().isEmpty() ? null : job.grantedResources().nodelist(),
        job.lacks(UnknownFact.TIME_LIMIT) ? null : Fsd.seconds(job.jobspec().duration()),
        date(job, JobState.NEW),
        date(job, JobState.RUN),
        date(job, JobState.CLEANUP),
        date(job, JobState.INACTIVE),
        charge.waited() == null ? null : Fsd.seconds(charge.waited()),
        charge.seconds(),
        charge.cpuSeconds() > 0 ? charge.cpuSeconds() : null,
        used == null ? null : positive(used.maxRssBytes()),
        job.jobspec().arrayId(),
        job.submit().arrayIndex() < 0 ? null : job.submit().arrayIndex(),
        job.successor() == null ? null : job.successor().value());
  }

  private void insertAllocations(Job job) throws SQLException {
    JobEvent.Imported logged = job.imported();
    List<HostUse> uses = HostUse.of(job);
    boolean knowsSplit = logged == null || uses.size() == 1;
    for (int at = 0; at < uses.size(); at++) {
      HostUse use = uses.get(at);
      ResourceSet.Share share = job.grantedResources().shares().get(at);
      insert(
          "allocations",
          job.id().value(),
          use.host(),
          knowsSplit || (logged != null && !logged.coresByHost().isEmpty())
              ? (Long) (long) use.cores()
              : null,
          !job.lacks(UnknownFact.GPUS) && (knowsSplit || use.gpus() == 0)
              ? (Long) (long) use.gpus()
              : null,
          logged == null ? share.cores().toString() : null,
          logged == null ? share.gpus().toString() : null);
    }
  }

  void remove(JobId id) throws SQLException {
    flush();
    for (String rows :
        List.of("events WHERE job_id", "allocations WHERE job_id", "jobs WHERE id")) {
      prepared("DELETE FROM " + rows + " = ?", id.value()).executeUpdate();
    }
  }

  void write(ClusterEvent event, State state) throws SQLException {
    double date = state.clock().toWall(state.time()).seconds();
    if (event instanceof ClusterEvent.NodeChange change) {
      for (int rank : change.ranks().stream().toArray()) {
        insert(
            "node_events",
            date,
            state.resources().node(rank).name(),
            event.eventName(),
            change.reason(),
            change.isByFlux() ? null : UserNames.of(change.userid()));
      }
    } else {
      insert(
          "cluster_events",
          date,
          event.eventName(),
          Json.text(EventJson.context(EventTimes.shifted(event, state.clockOffset()))));
    }
  }

  private static @Nullable Long positive(long amount) {
    return amount > 0 ? amount : null;
  }

  private static @Nullable Double date(Job job, JobState state) {
    Timestamp entered = job.entered(state);
    return entered == null ? null : job.dated(entered).seconds();
  }

  private void insert(String table, @Nullable Object... values) throws SQLException {
    String sql =
        inserts.computeIfAbsent(
            table,
            unused ->
                "INSERT OR IGNORE INTO "
                    + table
                    + " VALUES (?"
                    + ",?".repeat(values.length - 1)
                    + ")");
    prepared(sql, values).addBatch();
    if (++batched == BATCH_ROWS) {
      flush();
    }
  }

  private void flush() throws SQLException {
    for (String sql : inserts.values()) {
      prepared(sql).executeBatch();
    }
    batched = 0;
  }

  private PreparedStatement prepared(String sql, @Nullable Object... values) throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = connection.prepareStatement(sql);
      statements.put(sql, statement);
    }
    for (int at = 0; at < values.length; at++) {
      statement.setObject(at + 1, values[at]);
    }
    return statement;
  }

  /** What was not committed is undone. */
  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
