package dev.daybook.replay.export;

import static java.util.Objects.requireNonNull;

import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.JournalHistory;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.rebuild.Origin;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Adds to a database what a history has that is new to it. A journal is read on from where the last
 * export came to. Any other source is read whole, and may be another file of the same system.
 */
public final class SqliteExport implements Observer {
  private static final int JOBS_PER_COMMIT = 20_000;

  private interface Step {
    void run() throws SQLException;
  }

  /** Carries a failure out of an observer. */
  private static final class StoppedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    StoppedException(SQLException cause) {
      super(cause);
    }
  }

  private final History history;
  private final ExportDatabase database;
  private final ExportDatabase.@Nullable Checkpoint earlier;
  private final long doneSeq;
  private State state = new State();
  private long seq = -1;
  private long written;
  private long committed;

  private SqliteExport(History history, ExportDatabase database) throws SQLException {
    this.history = history;
    this.database = database;
    this.earlier = database.checkpoint().orElse(null);
    this.doneSeq = earlier != null && isJournal() ? earlier.seq() : 0;
  }

  /** Returns how many jobs it added or brought up to date. */
  public static long write(History history, Until last, Path file) throws IOException {
    try (ExportDatabase database = new ExportDatabase(file)) {
      return new SqliteExport(history, database).run(last);
    } catch (SQLException e) {
      throw Sqlite.failure(file, e);
    } catch (StoppedException e) {
      throw Sqlite.failure(file, (SQLException) requireNonNull(e.getCause()));
    } catch (FormatException e) {
      throw new IOException(file + ": " + e.getMessage(), e);
    }
  }

  private long run(Until last) throws IOException, SQLException {
    history.read(Until.seq(doneSeq), last, this);
    if (seq < doneSeq) {
      throw forked();
    }
    Timestamp now = Timestamp.max(state.time(), history.extent().end());
    for (Job job : state.jobs()) {
      if (job.state().isActive()) {
        write(job, now);
      }
    }
    commit();
    return written;
  }

  private boolean isJournal() {
    return history.origin().kind() == Origin.Kind.JOURNAL;
  }

  /** A journal is known by the time of its first event. */
  private String source() {
    return history.origin().kind().label() + (isJournal() ? " begun at " + state.origin() : "");
  }

  @Override
  public void begin(State start) {
    state = start;
  }

  @Override
  public void atRecord(long reached) {
    boolean isStart = seq < 0;
    seq = reached;
    if (earlier != null
        && (isStart ? seq > 0 || !isJournal() : seq == 1)
        && earlier.seq() > 0
        && !earlier.source().equals(source())) {
      throw new FormatException(
          "it is an export of another history (" + earlier.source() + "); name a new file");
    }
    if (earlier != null && seq == doneSeq && seq > 0 && !state.time().equals(earlier.time())) {
      throw forked();
    }
    if (isStart && seq > doneSeq) {
      beginAfterRetention();
    }
    if (written - committed >= JOBS_PER_COMMIT) {
      attempt(this::commit);
    }
  }

  private static FormatException forked() {
    return new FormatException(
        "it has records that this journal lacks, as after a restore from a backup; name a new file");
  }

  private void beginAfterRetention() {
    if (history instanceof JournalHistory journal) {
      journal.warn(
          "retention has removed records "
              + (doneSeq + 1)
              + " to "
              + seq
              + ", so the export lacks the jobs that were purged in them");
    }
    state.jobs().stream()
        .filter(job -> job.state() == JobState.INACTIVE)
        .forEach(job -> attempt(() -> write(job, state.time())));
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (seq >= doneSeq && event.type() == JobEventType.CLEAN) {
      attempt(() -> write(after, state.time()));
    } else if (seq >= doneSeq && event.type() == JobEventType.INVALIDATE) {
      attempt(() -> database.remove(after.id()));
    }
  }

  @Override
  public void onCluster(ClusterEvent event) {
    // A log has no such events. The one that names its hosts is made from its jobs.
    if (seq >= doneSeq && !history.origin().kind().isLog()) {
      attempt(() -> database.write(event, state));
    }
  }

  private void write(Job job, Timestamp now) throws SQLException {
    written += database.write(job, now) ? 1 : 0;
  }

  private void commit() throws SQLException {
    database.commit(new ExportDatabase.Checkpoint(source(), seq, state.time()));
    committed = written;
  }

  private static void attempt(Step step) {
    try {
      step.run();
    } catch (SQLException e) {
      throw new StoppedException(e);
    }
  }
}
