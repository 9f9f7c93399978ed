package dev.daybook.backend.attached.exec;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.backend.attached.kvs.Kvs;
import dev.daybook.backend.attached.kvs.KvsMirror;
import dev.daybook.backend.attached.scripts.NodeSignals;
import dev.daybook.backend.rpc.Router;
import dev.daybook.protocol.Message;
import dev.daybook.protocol.RefusedException;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.core.EventSource;
import dev.daybook.scheduler.core.Follower;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.StateView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The engine's executor, on Flux's job-exec. A second {@code job-exec.start} would make job-exec
 * forget a job while its tasks run on, so one that may have been sent before is left to {@link
 * InheritedJobs}. All its work is on one thread, the mirror's.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The mirror's futures cannot fail.
public final class FluxExecutor implements JobExecutor {
  private static final Logger LOG = LoggerFactory.getLogger(FluxExecutor.class);

  private static final int SIGALRM = 14;

  private final Broker broker;
  private final KvsMirror mirror;
  private final NodeSignals signals;

  private final Consumer<Report> reports;
  private final ScheduledExecutorService thread;
  private final InheritedJobs inheritedJobs;

  /** Jobs that held resources when the daemon started, and have not been asked about since. */
  private final Set<JobId> notYetAdopted;

  /** Jobs that wait for the KVS to have their R. */
  private final Map<JobId, Job> starting = new HashMap<>();

  /** Jobs that this daemon gave to job-exec, until their release. */
  private final Map<JobId, Job> launched = new HashMap<>();

  /** Jobs on which job-exec raised the fatal exception itself. It ends those in its own way. */
  private final Set<JobId> failedByJobExec = new HashSet<>();

  /**
   * Reports go to the engine in the order that they came, though one may have to be looked into.
   */
  private CompletableFuture<?> lastReport = CompletableFuture.completedFuture(true);

  private final StallDetector stalls = new StallDetector(System::nanoTime);

  /** The service that last said hello. */
  private String service = "job-exec";

  public FluxExecutor(
      Kvs kvs,
      KvsMirror mirror,
      NodeSignals signals,
      Consumer<Report> reports,
      ScheduledExecutorService thread,
      StateView state) {
    this.broker = kvs.broker();
    this.mirror = mirror;
    this.signals = signals;

    this.reports = reports;
    this.thread = thread;
    this.notYetAdopted =
        state.holders().map(Job::id).collect(Collectors.toCollection(HashSet::new));
    this.inheritedJobs =
        new InheritedJobs(kvs, reports, thread, this::launch, this::reattach, this::stop);
    thread.scheduleWithFixedDelay(
        stalls::tick, 0, StallDetector.TICK.toNanos(), TimeUnit.NANOSECONDS);
    broker.onUntagged(
        response ->
            CompletableFuture.completedFuture(response).thenComposeAsync(this::heard, thread));
  }

  @Override
  public void start(Job job) {
    thread.execute(
        () -> {
          if (notYetAdopted.remove(job.id())) {
            inheritedJobs.adopt(job);
            signals.expire(job);
          } else {
            launch(job);
          }
        });
  }

  private void launch(Job job) {
    starting.put(job.id(), job);
    mirror
        .write(job)
        .thenRun(
            () ->
                Optional.ofNullable(starting.remove(job.id()))
                    .ifPresent(ready -> send(ready, false)));
  }

  /** job-exec finds the job's shells again if it can, and otherwise fails the job. */
  private void reattach(Job job) {
    reports.accept(new Report.Debugged(job.id(), "start-lost"));
    reports.accept(new Report.Debugged(job.id(), "exec-reattach-start"));
    send(job, true);
  }

  private void send(Job job, boolean reattach) {
    launched.put(job.id(), job);
    ObjectNode request = Json.object().put("userid", (int) job.userid()).put("reattach", reattach);
    request.set("id", job.id().toJson());
    request.set("jobspec", job.jobspecJson());
    broker.sendUntagged(service + ".start", request.set("R", job.datedResources().toFluxJson()));
  }

  @Override
  public void terminate(Job job) {
    thread.execute(
        () -> {
          if (notYetAdopted.remove(job.id()) || inheritedJobs.has(job.id())) {
            inheritedJobs.adopt(job);
          } else if (launched.replace(job.id(), job) != null) {
            stop(job);
          } else {
            starting.remove(job.id());
            reports.accept(new Report.Ended(job.id(), OptionalInt.empty()));
          }
        });
  }

  /**
   * Ends a job that has a fatal exception. It does not wait for the KVS, which may be in trouble.
   */
  private void stop(Job job) {
    JobEvent.Raised cause = job.worstException();
    if (cause == null || !job.endedByException()) {
      return;
    }
    signals.terminate(job);
    if (failedByJobExec.contains(job.id())) {
      return;
    }
    if (cause.exceptionType().equals("timeout")) {
      signals.signal(job, SIGALRM);
    }
    publish(job, cause);
  }

  private void publish(Job job, JobEvent.Raised cause) {
    ObjectNode exception =
        Json.object().put("type", cause.exceptionType()).put("severity", cause.severity());
    if (cause.waitStatus() != JobEvent.Raised.NO_STATUS) {
      exception.put("wait_status", cause.waitStatus());
    }
    broker.publish("job-exception", true, exception.set("id", job.id().toJson()));
  }

  /** A job-exec that says hello has just been loaded, and knows nothing that was sent before. */
  public void addTo(Router router) {
    router.add(
        "job-manager.exec-hello",
        call -> {
          String name = call.fields().text("service");
          thread.execute(
              () -> {
                service = name;
                doubtLaunches();
              });
          call.acknowledge();
        });
  }

  /**
   * A follower that tells job-exec when a time limit moves, and publishes exceptions that stop no
   * task.
   */
  public Follower follower(EventSource events) {
    return new Follower() {
      @Override
      public void onJob(Job before, Job after, JobEvent event) {
        if (event.type() == JobEventType.RESOURCE_UPDATE && after.jobspec().simulation() == null) {
          events.afterCommit(() -> thread.execute(() -> expire(after)));
        } else if (event instanceof JobEvent.Raised raised
            && !(raised.isFatal() && before.state() == JobState.RUN)) {
          events.afterCommit(() -> publish(after, raised));
        }
      }
    };
  }

  private void expire(Job job) {
    starting.replace(job.id(), job);
    launched.replace(job.id(), job);
    inheritedJobs.update(job);
    signals.expire(job);
  }

  private void doubtLaunches() {
    launched.values().forEach(inheritedJobs::adopt);
    launched.clear();
  }

  /** Completes once the news is durable, for only then may the relay let go of it. */
  private CompletableFuture<@Nullable Void> heard(Message response) {
    CompletableFuture<@Nullable Void> durable = new CompletableFuture<>();
    Report report = null;
    try {
      report = reportOf(Fields.of(response.result(), ""));
    } catch (RefusedException | FormatException e) {
      // An error response does not name its job, so every launch is in doubt.
      LOG.debug("job-exec did not take a job: {}", e.getMessage());
      doubtLaunches();
    }
    if (report == null) {
      durable.complete(null);
    } else {
      // A response may have waited in the relay for an earlier daemon, or while this one stalled.
      boolean mayBeOld = !launched.containsKey(report.id()) || stalls.isCatchingUp();
      inTurn(
          (mayBeOld ? inheritedJobs.dated(report) : CompletableFuture.completedFuture(report))
              .thenApply(dated -> new Report.Acknowledged(dated, () -> durable.complete(null))));
    }
    return durable;
  }

  private void inTurn(CompletableFuture<Report> report) {
    lastReport = lastReport.thenAcceptBoth(report, (unused, next) -> reports.accept(next));
  }

  /** Pings job-exec. Any end that it has already reported arrives before the answer does. */
  @Override
  public void confirm(Job job) {
    broker
        .call("job-exec.ping", Json.object())
        .whenCompleteAsync(
            (answer, failure) ->
                inTurn(CompletableFuture.completedFuture(new Report.StillThere(job.id()))),
            thread);
  }

  private @Nullable Report reportOf(Fields response) {
    JobId id = JobId.fromJson(response, "id");
    Fields data = response.optionalObject("data");
    return switch (response.text("type")) {
      case "start" -> new Report.Started(id);
      case "reattached" -> {
        reports.accept(new Report.Debugged(id, "exec-reattach-finish"));
        Optional.ofNullable(launched.get(id)).ifPresent(this::stop);
        yield new Report.Started(id);
      }
      case "finish" -> new Report.Finished(id, (int) data.integer("status", 0, Integer.MAX_VALUE));
      case "exception" -> {
        int severity =
            (int) data.integer("severity", JobEvent.Raised.FATAL, JobEvent.Raised.MILDEST);
        if (severity == JobEvent.Raised.FATAL) {
          failedByJobExec.add(id);
        }
        yield new Report.Failed(id, data.text("type"), severity, data.text("note", ""));
      }
      case "release" ->
          data.bool("final", true)
              ? released(id)
              : new Report.PartlyReleased(id, data.text("ranks"));
      default -> null;
    };
  }

  private Report released(JobId id) {
    launched.remove(id);
    failedByJobExec.remove(id);
    inheritedJobs.release(id);
    return new Report.Ended(id, OptionalInt.empty());
  }

  @Override
  public void signal(Job job, int signal) {
    signals.signal(job, signal);
  }

  @Override
  public void suspend(Job job) {
    signals.suspend(job);
  }

  @Override
  public void resume(Job job) {
    signals.resume(job);
  }

  /** The mirror removes a purged job's directory, which holds all that job-exec left. */
  @Override
  public void forget(Job job) {}
}
