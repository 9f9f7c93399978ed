package dev.daybook.backend.attached.exec;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.attached.kvs.Kvs;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.FutureFailures;
import dev.daybook.scheduler.command.Report;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Follows the jobs that job-exec may have been given before this daemon started. Its responses
 * about them come only if the relay survived, so their exec eventlogs are read as well; a report
 * that comes both ways counts once. For the executor's thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed question is asked again.
final class InheritedJobs {
  /** job-exec answers only about all its jobs at once, so questions are gathered. */
  private static final Duration GATHER = Duration.ofMillis(250);

  private static final Duration LOOKUP_PATIENCE = Duration.ofSeconds(5);
  private static final String EVENTLOG = "exec.eventlog";

  private final Kvs kvs;
  private final Consumer<Report> reports;
  private final ScheduledExecutorService thread;
  private final Consumer<Job> launch;
  private final Consumer<Job> reattach;
  private final Consumer<Job> stop;

  private final Map<JobId, Job> jobs = new HashMap<>();
  private final Set<JobId> watched = new HashSet<>();

  /** The jobs that job-exec is to be asked about next. */
  private Set<JobId> inDoubt = new LinkedHashSet<>();

  /**
   * @param launch starts a job that job-exec turns out never to have had
   * @param reattach gives job-exec a job that an earlier job-exec had begun
   * @param stop ends a job that job-exec has, if a fatal exception says so
   */
  InheritedJobs(
      Kvs kvs,
      Consumer<Report> reports,
      ScheduledExecutorService thread,
      Consumer<Job> launch,
      Consumer<Job> reattach,
      Consumer<Job> stop) {
    this.reattach = reattach;
    this.kvs = kvs;
    this.reports = reports;
    this.thread = thread;
    this.launch = launch;
    this.stop = stop;
  }

  /** Takes on a job, or learns that one has been told to end. */
  void adopt(Job job) {
    if (jobs.put(job.id(), job) == null) {
      doubt(job.id());
    }
    stop.accept(job);
  }

  void update(Job job) {
    jobs.replace(job.id(), job);
  }

  boolean has(JobId id) {
    return jobs.containsKey(id);
  }

  void release(JobId id) {
    jobs.remove(id);
  }

  private void doubt(JobId id) {
    if (jobs.containsKey(id) && inDoubt.add(id) && inDoubt.size() == 1) {
      thread.schedule(this::ask, GATHER.toNanos(), TimeUnit.NANOSECONDS);
    }
  }

  /**
   * Asks job-exec which jobs it has. That fails until it is loaded, which Flux does after the
   * daemon starts.
   */
  private void ask() {
    Set<JobId> asked = inDoubt;
    inDoubt = new LinkedHashSet<>();
    kvs.broker()
        .call("job-exec.stats-get", null)
        .thenAcceptAsync(stats -> settle(asked, stats.required("jobs")), thread)
        .exceptionallyAsync(
            failure -> {
              boolean isAbsent = FutureFailures.errnumOf(failure) == Errno.ENOSYS;
              asked.forEach(
                  id -> {
                    if (isAbsent && isEndingUnstarted(id)) {
                      readEnd(id);
                    } else {
                      doubt(id);
                    }
                  });
              return null;
            },
            thread);
  }

  /** If job-exec never had such a job, it need not wait for a job-exec that may never be loaded. */
  private boolean isEndingUnstarted(JobId id) {
    Job job = jobs.get(id);
    return job != null && job.started() == null && job.state() == JobState.CLEANUP;
  }

  private void settle(Set<JobId> asked, JsonNode known) {
    Map<JobId, JsonNode> running = new HashMap<>();
    known.properties().forEach(job -> running.put(JobId.parse(job.getKey()), job.getValue()));
    for (JobId id : asked) {
      JsonNode stats = running.get(id);
      if (stats == null) {
        readEnd(id);
      } else {
        if (stats.path("running").asBoolean()) {
          reports.accept(new Report.Started(id));
        }
        watch(id);
      }
    }
  }

  /** The watch ends when job-exec lets go of the job, or at once if it is not that far yet. */
  private void watch(JobId id) {
    if (watched.add(id)) {
      kvs.watch(
          id,
          EVENTLOG,
          text -> reportStart(id, Kvs.entriesOf(text)),
          () ->
              thread.execute(
                  () -> {
                    watched.remove(id);
                    doubt(id);
                  }));
    }
  }

  /**
   * job-exec does not have the job: it has finished with it, never had it, or has been reloaded.
   */
  private void readEnd(JobId id) {
    kvs.lookup(Kvs.directoryOf(id) + ".guest." + EVENTLOG)
        .whenCompleteAsync(
            (eventlog, failure) -> {
              if (failure != null) {
                doubt(id);
                return;
              }
              Job job = jobs.remove(id);
              if (job == null) {
                return;
              }
              List<JsonNode> entries = Kvs.entriesOf(eventlog.orElse(""));
              if (entries.isEmpty() && job.started() == null && job.state() == JobState.RUN) {
                launch.accept(job);
              } else if (!entries.isEmpty()
                  && last("done", entries).isEmpty()
                  && job.waitStatus().isEmpty()) {
                reattach.accept(job);
              } else {
                reportEnd(job, entries);
              }
            },
            thread);
  }

  private void reportStart(JobId id, List<JsonNode> eventlog) {
    if (last("shell.init", eventlog).isPresent()) {
      reports.accept(new Report.Started(id));
    }
  }

  /**
   * A job can write to this eventlog too, so its end is read only once job-exec has let go of it.
   */
  private void reportEnd(Job job, List<JsonNode> eventlog) {
    reportStart(job.id(), eventlog);
    last("complete", eventlog).ifPresent(entry -> reportFinish(job, entry));
    reports.accept(new Report.Ended(job.id(), OptionalInt.empty()));
  }

  private static Optional<JsonNode> last(String name, List<JsonNode> eventlog) {
    return eventlog.stream()
        .filter(entry -> entry.path("name").asText().equals(name))
        .reduce((earlier, later) -> later);
  }

  private void reportFinish(Job job, JsonNode complete) {
    int status = Math.max(0, complete.path("context").path("status").asInt());
    boolean expired =
        job.dated(job.expiration()).seconds() <= complete.path("timestamp").asDouble();
    if (status != 0 && expired && !job.isSuspended()) {
      // job-exec's own exception may have gone to a connection that is no more.
      reports.accept(new Report.Failed(job.id(), "timeout", "resource allocation expired"));
    }
    reports.accept(new Report.Finished(job.id(), status, timeOf(complete)));
  }

  /**
   * Gives a job's end the time that its exec eventlog has for it, since job-exec's response has
   * none.
   */
  CompletableFuture<Report> dated(Report report) {
    if (!(report instanceof Report.Finished finished)) {
      return CompletableFuture.completedFuture(report);
    }
    return kvs.lookup(Kvs.directoryOf(report.id()) + ".guest." + EVENTLOG)
        .thenApply(eventlog -> last("complete", Kvs.entriesOf(eventlog.orElse(""))))
        .thenApply(
            complete ->
                complete
                    .<Report>map(
                        entry ->
                            new Report.Finished(
                                finished.id(), finished.waitStatus(), timeOf(entry)))
                    .orElse(report))
        .exceptionally(unreadable -> report)
        .completeOnTimeout(report, LOOKUP_PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
  }

  private static Timestamp timeOf(JsonNode entry) {
    return Timestamp.ofSeconds(entry.path("timestamp").asDouble());
  }
}
