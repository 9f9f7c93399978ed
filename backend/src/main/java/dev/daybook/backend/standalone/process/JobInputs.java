package dev.daybook.backend.standalone.process;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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

  // A job has one ring under way at most, and all that arrives meanwhile shares the next.
  private final Set<JobId> ringing = new HashSet<>();
  private final Map<JobId, CompletableFuture<Void>> nextRings = new HashMap<>();

  public JobInputs(Path spool) {
    this.root = spool;
  }

  /**
   * Completes once the piece will reach the tasks whatever becomes of the daemon.
   *
   * @param mayWriteFor whether the sender may give input to this user's jobs
   */
  public CompletableFuture<Outcome> send(JobId id, LongPredicate mayWriteFor, Piece piece) {
    Spool spool = new Spool(root, id);
    CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    thread.execute(() -> take(spool, mayWriteFor, piece, outcome));
    return outcome;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Either way, the outcome is completed.
  private void take(
      Spool spool, LongPredicate mayWriteFor, Piece piece, CompletableFuture<Outcome> outcome) {
    try {
      Optional<TaskLayout> layout = TaskLayout.read(spool);
      if (layout.isPresent() && !mayWriteFor.test(layout.get().userid())) {
        outcome.complete(Outcome.ANOTHER_USERS);
        return;
      }
      StdinFiles files = StdinFiles.of(spool);
      if (layout.isEmpty() || !files.exist()) {
        // Whether a job that ignores its input ends before it arrives is a matter of luck.
        boolean harmless = piece.data().length == 0 || Files.exists(spool.done());
        outcome.complete(harmless ? Outcome.TAKEN : Outcome.NOT_READ);
        return;
      }
      Outcome stored = store(files, layout.get().size(), piece);
      ring(spool)
          .thenApply(rung -> outcome.complete(stored))
          .exceptionally(outcome::completeExceptionally);
    } catch (IOException | RuntimeException e) {
      if (Files.exists(spool.done())) {
        outcome.complete(Outcome.TAKEN);
      } else {
        outcome.completeExceptionally(e);
      }
    }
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

  private CompletableFuture<Void> ring(Spool spool) {
    CompletableFuture<Void> rung =
        nextRings.computeIfAbsent(spool.id(), id -> new CompletableFuture<>());
    if (!ringing.contains(spool.id())) {
      ringNext(spool);
    }
    return rung;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Nothing in the callback throws.
  private void ringNext(Spool spool) {
    ringing.remove(spool.id());
    CompletableFuture<Void> rung = nextRings.remove(spool.id());
    if (rung == null) {
      return;
    }
    try {
      Process ringer = StdinFiles.of(spool).ring();
      ringing.add(spool.id());
      ringer
          .onExit()
          .thenRun(() -> rung.complete(null))
          .thenRunAsync(() -> ringNext(spool), thread);
    } catch (IOException e) {
      rung.completeExceptionally(new UncheckedIOException(e));
    }
  }
}
