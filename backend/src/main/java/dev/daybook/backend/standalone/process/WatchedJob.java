package dev.daybook.backend.standalone.process;

import dev.daybook.backend.standalone.process.LocalProcesses.Listener;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Follows one job until its last process is gone, and reports on it. Whether we launched the job or
 * an earlier daemon did makes no difference. For the watcher thread, except where it says so.
 */
final class WatchedJob {
  private static final String KILL = "9";
  private static final String CONT = "18";
  private static final long MIN_PAUSE_NANOS = Duration.ofMillis(1).toNanos();
  private static final long MAX_PAUSE_NANOS = Duration.ofMillis(500).toNanos();

  /** How long a supervisor gets to record the status of killed tasks before it is killed too. */
  private static final long SUPERVISOR_GRACE_NANOS = Duration.ofSeconds(5).toNanos();

  private final Spool spool;
  private final ProcessTable table;
  private final Listener listener;
  private final long graceNanos;

  /** Signals wait here until there are tasks to receive them. */
  private final Set<String> signals = new LinkedHashSet<>();

  private @Nullable JobSession session;
  private @Nullable String launchFailure;
  private @Nullable Long killAtNanos;
  private @Nullable StopAttempt stopping;
  private @Nullable Runnable confirmation;
  private boolean suspended;
  private long stirredAtNanos = System.nanoTime();
  private boolean started;
  private boolean terminationRecorded;
  private boolean feedersDismissed;
  private volatile boolean terminating;

  WatchedJob(Spool spool, ProcessTable table, Listener listener, Duration grace) {
    this.spool = spool;
    this.table = table;
    this.listener = listener;
    this.graceNanos = grace.toNanos();
  }

  Spool spool() {
    return spool;
  }

  /** Any thread may ask. */
  boolean isTerminating() {
    return terminating;
  }

  void failedToLaunch(String note) {
    launchFailure = note;
  }

  void terminate() {
    if (!terminating) {
      terminating = true;
      endSuspension("it is being terminated");
      signal("TERM");
      if (killAtNanos == null) {
        killAtNanos = System.nanoTime() + graceNanos;
      }
    }
  }

  void kill() {
    terminate();
    signal(KILL);
  }

  void suspend(StopAttempt attempt) {
    if (terminating) {
      attempt.abandon("it is being terminated");
      return;
    }
    stirredAtNanos = System.nanoTime();
    signals.remove(CONT);
    suspended = true;
    stopping = attempt;
  }

  void confirm(Runnable stillThere) {
    confirmation = stillThere;
    stirredAtNanos = System.nanoTime();
  }

  void resume() {
    endSuspension("it was resumed");
    signal(CONT);
  }

  private void endSuspension(String why) {
    suspended = false;
    if (stopping != null) {
      stopping.abandon(why);
      stopping = null;
    }
  }

  void signal(String signal) {
    if (suspended && signal.equals(CONT)) {
      return; // Its cores may be another job's.
    }
    stirredAtNanos = System.nanoTime();
    if (!signal.equals(KILL)) {
      signals.remove(signal); // The last of STOP and CONT must also be sent last.
      signals.add(signal);
    } else if (!isOverdueBy(0)) {
      killAtNanos = stirredAtNanos;
    }
  }

  /** Looks are frequent after anything has happened, so that a short job's end is seen at once. */
  long pauseNanos() {
    long calm = System.nanoTime() - stirredAtNanos;
    return Math.max(MIN_PAUSE_NANOS, Math.min(calm / 16, MAX_PAUSE_NANOS));
  }

  /** Does what is due, and returns whether the job has ended and been reported. */
  boolean look(long dueNanos) throws IOException {
    if (session == null && !Files.exists(spool.done())) {
      String mark = LaunchScript.mark(spool);
      session = spool.supervisor().map(s -> new JobSession(table, s, mark)).orElse(null);
      if (Files.exists(spool.terminating())) {
        terminate();
      }
    }
    if (session != null && runs(session, dueNanos)) {
      if (confirmation != null && spool.readStatus().isEmpty()) {
        confirmation.run();
        confirmation = null;
      }
      return false;
    }
    if (terminating && Files.exists(spool.done())) {
      // Repeating the exception would invite the caller to terminate the job once more.
      reportEnd(spool.readStatus());
    } else {
      noticeStart();
      conclude();
    }
    endSuspension("it has ended");
    return true;
  }

  private boolean runs(JobSession processes, long dueNanos) throws IOException {
    boolean supervised = processes.isSupervised();
    noticeStart();
    if (terminating && !terminationRecorded) {
      terminationRecorded = true;
      SpoolWrite.attempt(spool.id(), () -> spool.write(spool.terminating(), ""));
    }
    if (!supervised && processes.members(dueNanos).isEmpty()) {
      return false;
    }
    if (!supervised && terminating && !feedersDismissed) {
      feedersDismissed = true;
      SpoolWrite.attempt(spool.id(), this::dismissFeeders);
    }
    if (isOverdueBy(SUPERVISOR_GRACE_NANOS) || (!supervised && !terminating)) {
      processes.killAll(dueNanos);
    } else if (isOverdueBy(0)) {
      processes.killTasks(dueNanos);
    } else if (started) {
      deliverSignals(processes, dueNanos);
      if (stopping != null && stopping.advance(processes, dueNanos)) {
        stopping = null;
      }
    }
    return true;
  }

  /** They ignore TERM, and would otherwise make the job last its whole grace time. */
  private void dismissFeeders() throws IOException {
    StdinFiles input = StdinFiles.of(spool);
    if (input.exist()) {
      input.end();
      input.ring();
    }
  }

  private void deliverSignals(JobSession processes, long dueNanos) throws IOException {
    while (!signals.isEmpty()) {
      String signal = signals.iterator().next();
      processes.signal(signal, dueNanos);
      signals.remove(signal);
      if (signal.equals("TERM")) {
        processes.signal(CONT, dueNanos); // A stopped task could not act on it.
      }
    }
  }

  private boolean isOverdueBy(long nanos) {
    return killAtNanos != null && System.nanoTime() - killAtNanos >= nanos;
  }

  private void noticeStart() {
    if (!started && spool.hasStarted()) {
      started = true;
      listener.started(spool.id());
    }
  }

  private void conclude() throws IOException {
    OptionalInt status = spool.readStatus();
    Optional<String> recorded = spool.readError();
    boolean first = !Files.exists(spool.done());
    Optional<String> error =
        first && status.isEmpty() && !terminating ? recorded.or(this::whyNoStatus) : recorded;
    if (first) {
      SpoolWrite.attempt(
          spool.id(),
          () -> {
            if (error.isPresent()) {
              spool.write(spool.error(), error.get());
            }
            spool.write(spool.done(), "");
          });
    }
    error.ifPresent(note -> listener.exception(spool.id(), "exec", note));
    reportEnd(status);
  }

  private void reportEnd(OptionalInt status) throws IOException {
    listener.ended(
        spool.id(),
        status,
        status.isEmpty()
            ? Timestamp.NEVER
            : new Timestamp(Files.getLastModifiedTime(spool.status()).to(TimeUnit.MICROSECONDS)));
  }

  private Optional<String> whyNoStatus() {
    if (session == null) {
      return Optional.ofNullable(launchFailure).or(() -> Optional.of("the job was not started"));
    }
    return Optional.of(
        session.isFromAnotherBoot()
            ? "the job was lost when the host restarted"
            : "the job's supervisor ended without recording a status; see " + spool.log());
  }
}
