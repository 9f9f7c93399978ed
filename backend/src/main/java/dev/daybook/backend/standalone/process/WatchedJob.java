package dev.daybook.backend.standalone.process;

import dev.daybook.backend.standalone.process.LocalProcesses.Listener;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows one job until its last process is gone, and reports on it. Whether we launched the job or
 * an earlier daemon did makes no difference. For the watcher thread, except where it says so.
 */
final class WatchedJob {
  /** For a wait whose end no news will announce. */
  private static final Duration SHORT_PAUSE = Duration.ofMillis(20);

  private static final Duration LONG_PAUSE = Duration.ofMillis(500);

  /** Less than the scheduler waits, so that it hears which process would not stop. */
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(8);

  /** How long a supervisor gets to kill its job before it is killed itself. */
  private static final Duration SUPERVISOR_PATIENCE = Duration.ofSeconds(10);

  private record StopAttempt(Consumer<String> answer, long beganAtNanos) {}

  private final Spool spool;
  private final Listener listener;
  private final long graceNanos;

  /** Signals wait here until there are tasks to receive them. */
  private final Set<Integer> signals = new LinkedHashSet<>();

  /** While the job is unclaimed, whether a supervisor may yet claim it. */
  private BooleanSupplier isBeingLaunched = () -> true;

  private @Nullable JobSupervisor supervisor;
  private @Nullable String launchFailure;
  private @Nullable Long killAtNanos;
  private @Nullable StopAttempt stopping;
  private @Nullable Runnable confirmation;
  private long lastRunningPid;
  private int notesReported;
  private boolean suspended;
  private boolean started;
  private boolean hasEnded;
  private boolean terminationSent;
  private volatile boolean terminating;

  WatchedJob(Spool spool, Listener listener, Duration grace) {
    this.spool = spool;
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

  /** The launch is under way for as long as this process lives. */
  void awaitClaimBy(long pid) {
    isBeingLaunched = () -> ProcessHandle.of(pid).isPresent();
  }

  void failedToLaunch(@Nullable String note) {
    launchFailure = note;
    isBeingLaunched = () -> false;
  }

  /** Returns whether it should be looked at now. */
  boolean hear(SupervisorNews.Item news) {
    switch (news.kind()) {
      case FORKED -> awaitClaimBy(news.pid());
      case RUNNING -> lastRunningPid = news.pid();
      case STOPPED -> answerStop("");
      case ENDED -> hasEnded = true;
      case STARTED -> {}
    }
    return news.kind() == SupervisorNews.Kind.STARTED || hasEnded;
  }

  void terminate() {
    if (!terminating) {
      terminating = true;
      endSuspension("it is being terminated");
      if (killAtNanos == null) {
        killAtNanos = System.nanoTime() + graceNanos;
      }
    }
  }

  void kill() {
    terminate();
    signal(JobSupervisor.KILL);
  }

  void suspend(Consumer<String> answer) {
    if (terminating) {
      answer.accept("it is being terminated");
      return;
    }
    signals.remove(JobSupervisor.CONT);
    suspended = true;
    stopping = new StopAttempt(answer, System.nanoTime());
  }

  void confirm(Runnable stillThere) {
    confirmation = stillThere;
  }

  void resume() {
    endSuspension("it was resumed");
    signal(JobSupervisor.CONT);
  }

  private void endSuspension(String why) {
    suspended = false;
    answerStop(why);
  }

  private void answerStop(String problem) {
    if (stopping != null) {
      stopping.answer.accept(problem);
      stopping = null;
    }
  }

  void signal(int signal) {
    if (suspended && signal == JobSupervisor.CONT) {
      return; // Its cores may be another job's.
    }
    if (signal != JobSupervisor.KILL) {
      signals.remove(signal); // The last of STOP and CONT must also be sent last.
      signals.add(signal);
    } else if (!isOverdueBy(Duration.ZERO)) {
      killAtNanos = System.nanoTime();
    }
  }

  Duration pause() {
    return stopping != null || (killAtNanos != null && !isOverdueBy(LONG_PAUSE))
        ? SHORT_PAUSE
        : LONG_PAUSE;
  }

  private boolean isOverdueBy(Duration time) {
    return killAtNanos != null && System.nanoTime() - killAtNanos >= time.toNanos();
  }

  /** Does what is due, and returns whether the job has ended and been reported. */
  boolean look() throws IOException {
    if (supervisor == null && !findSupervisor()) {
      return false;
    }
    boolean wasDone = Files.exists(spool.done());
    if (supervisor != null && !wasDone && !hasEnded && runs(supervisor)) {
      return false;
    }
    // Repeating an exception would invite the caller to terminate the job once more.
    if (!terminating || !wasDone) {
      reportProgress();
      conclude(wasDone);
    }
    reportEnd();
    endSuspension("it has ended");
    return true;
  }

  /** Returns whether it has been decided who, if anybody, runs the job. */
  private boolean findSupervisor() throws IOException {
    if (!spool.isClaimed()) {
      if (isBeingLaunched.getAsBoolean()) {
        return false;
      }
      SpoolWrite.attempt(spool.id(), spool::claimForNobody);
    }
    supervisor = spool.supervisor().map(process -> new JobSupervisor(spool, process)).orElse(null);
    return true;
  }

  private boolean runs(JobSupervisor job) throws IOException {
    boolean isSupervised = job.process().isAlive();
    reportProgress();
    if (!isSupervised) {
      signal(JobSupervisor.KILL);
      return !job.killLeftovers();
    }
    if (isOverdueBy(SUPERVISOR_PATIENCE)) {
      ProcessHandle.of(job.process().pid()).ifPresent(ProcessHandle::destroyForcibly);
    } else if (isOverdueBy(Duration.ZERO)) {
      job.signal(JobSupervisor.KILL);
    } else if (terminating && !terminationSent) {
      job.terminate();
      terminationSent = true;
    } else if (started) {
      deliverSignals(job);
    }
    if (confirmation != null && spool.readStatus().isEmpty()) {
      confirmation.run();
      confirmation = null;
    }
    return true;
  }

  private void deliverSignals(JobSupervisor job) throws IOException {
    for (int signal : List.copyOf(signals)) {
      job.signal(signal);
      signals.remove(signal);
    }
    if (stopping != null && System.nanoTime() - stopping.beganAtNanos > STOP_PATIENCE.toNanos()) {
      answerStop(
          lastRunningPid == 0
              ? "its processes did not stop"
              : "process " + lastRunningPid + " did not stop");
    } else if (stopping != null && job.suspend()) {
      answerStop("");
    }
  }

  private void reportProgress() throws IOException {
    if (!started && spool.hasStarted()) {
      started = true;
      listener.started(spool.id());
    }
    List<Spool.Note> notes = started ? spool.readNotes() : List.of();
    for (; notesReported < notes.size(); notesReported++) {
      Spool.Note note = notes.get(notesReported);
      listener.exception(spool.id(), note.type(), note.severity(), note.text());
    }
  }

  private void conclude(boolean wasDone) throws IOException {
    Optional<String> recorded = spool.readError();
    Optional<String> error =
        !wasDone && !terminating && recorded.isEmpty() && spool.readStatus().isEmpty()
            ? Optional.of(whyNoStatus())
            : recorded;
    if (!wasDone) {
      SpoolWrite.attempt(
          spool.id(),
          () -> {
            if (error.isPresent()) {
              spool.write(spool.error(), error.get());
            }
            spool.write(spool.done(), "");
          });
    }
    error.ifPresent(note -> listener.exception(spool.id(), "exec", JobEvent.Raised.FATAL, note));
  }

  private void reportEnd() throws IOException {
    spool.readUsage().ifPresent(usage -> listener.used(spool.id(), usage));
    OptionalInt status = spool.readStatus();
    listener.ended(
        spool.id(),
        status,
        status.isEmpty()
            ? Timestamp.NEVER
            : new Timestamp(Files.getLastModifiedTime(spool.status()).to(TimeUnit.MICROSECONDS)));
  }

  private String whyNoStatus() throws IOException {
    Path log = Spool.logOf(spool.root());
    if (supervisor == null) {
      return Objects.requireNonNullElse(launchFailure, "the job was not started; see " + log);
    }
    return supervisor.process().isFromAnotherBoot()
        ? "the job was lost when the host restarted"
        : "the job's supervisor ended without recording a status; see " + log;
  }
}
