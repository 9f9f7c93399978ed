package dev.daybook.backend.standalone.process;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Passes clients' standard input to running jobs. Any thread may call it, and pieces are taken in
 * the order of the calls. The caller bounds how many wait.
 */
public final class JobInputs {
  public static final long MAX_BYTES = 64 << 20;

  /**
   * Some input, its end, or both.
   *
   * @param tasks null for all whose input has not ended
   * @param offset how many bytes come before these, or -1 if that is not said
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Piece(@Nullable IdSet tasks, long offset, byte[] data, boolean isLast) {}

  /** What became of a piece. Only the first of these changes anything. */
  public enum Outcome {
    TAKEN,
    ANOTHER_USERS,
    NOT_READ,
    ALREADY_ENDED,
    OTHER_TASKS,
    LEAVES_A_GAP,
    TOO_MUCH
  }

  private final Path root;
  private final Executor thread =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          SECONDS,
          new LinkedBlockingQueue<>(),
          task -> new Thread(task, "daybook-process-input"));

  public JobInputs(Path spool) {
    this.root = spool;
  }

  /**
   * Completes once the piece will reach the tasks whatever becomes of the daemon.
   *
   * @param mayWriteFor whether the sender may give input to this user's jobs
   */
  public CompletableFuture<Outcome> send(JobId id, LongPredicate mayWriteFor, Piece piece) {
    return change(
        id, mayWriteFor, piece.data().length == 0, (files, tasks) -> store(files, tasks, piece));
  }

  /** Completes once the job's terminal will get the size. */
  public CompletableFuture<Outcome> resize(
      JobId id, LongPredicate mayWriteFor, int rows, int columns) {
    return change(
        id,
        mayWriteFor,
        true,
        (files, tasks) -> {
          files.resize(rows, columns);
          return Outcome.TAKEN;
        });
  }

  @FunctionalInterface
  private interface Change {
    Outcome make(StdinFiles files, int tasks) throws IOException;
  }

  private CompletableFuture<Outcome> change(
      JobId id, LongPredicate mayWriteFor, boolean isHarmless, Change change) {
    Spool spool = new Spool(root, id);
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return make(spool, mayWriteFor, isHarmless, change);
          } catch (IOException e) {
            // The files go when the job ends.
            if (Files.exists(spool.done())) {
              return Outcome.TAKEN;
            }
            throw new UncheckedIOException(e);
          }
        },
        thread);
  }

  private static Outcome make(
      Spool spool, LongPredicate mayWriteFor, boolean isHarmless, Change change)
      throws IOException {
    Optional<TaskLayout> layout = TaskLayout.read(spool);
    if (layout.isPresent() && !mayWriteFor.test(layout.get().userid())) {
      return Outcome.ANOTHER_USERS;
    }
    StdinFiles files = StdinFiles.of(spool);
    if (layout.isEmpty() || !files.exist()) {
      // Whether a job that ignores its input ends before it arrives is a matter of luck.
      return isHarmless || Files.exists(spool.done()) ? Outcome.TAKEN : Outcome.NOT_READ;
    }
    Outcome outcome = change.make(files, layout.get().size());
    JobSupervisor.announceInput(spool);
    return outcome;
  }

  private static Outcome store(StdinFiles files, int size, Piece piece) throws IOException {
    IdSet readers = files.readers(size);
    IdSet tasks = piece.tasks() == null ? readers : readers.intersect(piece.tasks());
    long stored = files.size();
    if (piece.offset() > stored) {
      return Outcome.LEAVES_A_GAP;
    }
    long repeated = piece.offset() < 0 ? 0 : Math.min(stored - piece.offset(), piece.data().length);
    byte[] data = Arrays.copyOfRange(piece.data(), (int) repeated, piece.data().length);
    if (tasks.isEmpty()) {
      return data.length == 0 ? Outcome.TAKEN : Outcome.ALREADY_ENDED;
    }
    if (stored + data.length > MAX_BYTES) {
      return Outcome.TOO_MUCH;
    }
    if (tasks.equals(readers)) {
      files.append(data);
      if (piece.isLast()) {
        files.end();
      }
    } else if (stored + data.length > 0) {
      return Outcome.OTHER_TASKS; // All tasks read one file.
    } else if (piece.isLast()) {
      for (int task : tasks.stream().toArray()) {
        files.close(task);
      }
    }
    return Outcome.TAKEN;
  }
}
