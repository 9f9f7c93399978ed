package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.command.FailureException;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.print.ProgressLine;
import dev.daybook.cli.print.Terminal;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.ConnectionException;
import dev.daybook.protocol.Errno;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/** Follows jobs to their end, through any requeue and any restart of the backend. */
public final class JobFollower {
  private static final int PATIENCE_SECONDS = 120;
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long SETTLED_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final Invocation invocation;
  private final Terminal terminal;
  private boolean watchingOutput;

  public JobFollower(Invocation invocation) {
    this.invocation = invocation;
    this.terminal = invocation.terminal();
  }

  /**
   * Waits for the jobs to end, and returns the highest of their exit codes. The listener hears how
   * many have ended.
   */
  public int await(List<JobId> ids, IntConsumer onProgress) {
    AtomicInteger ended = new AtomicInteger();
    onProgress.accept(0);
    return follow(
        ids,
        jobs ->
            throughRestarts(
                () -> watchAll(jobs, () -> onProgress.accept(ended.incrementAndGet()))));
  }

  /** Shows a job's output until it ends, and returns its exit code. */
  public int attach(JobId id) {
    return attach(id, redirect -> {});
  }

  /** The listener hears of each file that output goes to instead. */
  int attach(JobId id, Consumer<JsonNode> onRedirect) {
    return follow(
        List.of(id),
        jobs -> {
          var output = new LiveOutput(terminal, onRedirect);
          throughRestarts(() -> watchWithOutput(jobs.get(0), output));
        });
  }

  /** Connects this terminal to a job's until the job ends, and returns its exit code. */
  public int attachTerminal(JobId id) {
    try (var keyboard = new Keyboard(invocation.caller().input())) {
      return follow(
          List.of(id),
          jobs -> {
            var session = new TerminalSession(invocation, jobs.get(0).id(), keyboard);
            throughRestarts(session::run);
            throughRestarts(() -> watchAll(jobs, () -> {}));
          });
    }
  }

  /** A requeued job's exit code is that of its replacement. */
  private int follow(List<JobId> ids, Consumer<List<JobProgress>> untilOver) {
    int code = 0;
    for (List<JobId> next = ids; !next.isEmpty(); ) {
      List<JobProgress> jobs = next.stream().map(id -> new JobProgress(id, terminal)).toList();
      untilOver.accept(jobs);
      next = new ArrayList<>();
      for (JobProgress job : jobs) {
        JobId replacement = job.replacement();
        if (replacement == null) {
          code = Math.max(code, job.exitCode());
        } else {
          terminal.message(
              terminal.id(job.id()) + ": following its replacement, " + terminal.id(replacement));
          next.add(replacement);
        }
      }
    }
    return code;
  }

  /**
   * Cancels the jobs that have not ended, and their replacements. Has its own connection, so any
   * thread may call it.
   */
  public void cancel(List<JobId> ids, String note) {
    if (ids.isEmpty()) {
      return;
    }
    try (Client client = patiently(invocation::connect, System.nanoTime())) {
      for (List<JobId> next = ids; !next.isEmpty(); next = replacements(client, next)) {
        client.pipeline(
            "job-manager.raise",
            next,
            JobIds.WINDOW,
            id -> CancelCommand.cancellation(JobIds.request(id), note),
            (id, answer) -> {
              if (answer.errnum() != 0 && answer.errnum() != Errno.ENOENT) {
                terminal.message(JobIds.refusal(id, answer, terminal));
              }
            });
      }
    }
  }

  /** Asked after they are canceled, when none can be requeued any more. */
  private static List<JobId> replacements(Client client, List<JobId> ids) {
    List<JobId> found = new ArrayList<>();
    client.pipeline(
        "job-info.lookup",
        ids,
        JobIds.WINDOW,
        id -> JobIds.request(id).set("keys", Json.array().add("eventlog")),
        (id, answer) -> {
          if (answer.errnum() == 0) {
            EventlogLines.parse(answer.json().path("eventlog").asText())
                .forEach(event -> EventlogLines.replacement(id, event).ifPresent(found::add));
          }
        });
    return found;
  }

  private void watchAll(List<JobProgress> jobs, Runnable onEnd) {
    Client client = invocation.client();
    for (JobProgress job : jobs) {
      if (!job.isOver()) {
        job.rewind();
        EventlogRequests.watch(
            client,
            job.id(),
            "eventlog",
            response -> {
              boolean wasOver = job.isOver();
              job.accept(response);
              if (!wasOver && job.isOver() && job.replacement() == null) {
                onEnd.run();
              }
            });
        client.awaitAtMost(JobIds.WINDOW - 1);
      }
    }
    client.awaitAtMost(0);
  }

  private void watchWithOutput(JobProgress job, LiveOutput output) {
    Client client = invocation.client();
    job.rewind();
    output.rewind();
    watchingOutput = output.isOver();
    ProgressLine line = new ProgressLine(terminal, "job");
    EventlogRequests.watch(
        client,
        job.id(),
        "eventlog",
        response -> {
          job.accept(response);
          if (job.hasStarted() || job.isOver()) {
            line.close();
          } else {
            line.showWaitOf(job.id());
          }
          if (job.hasStarted() && !watchingOutput) {
            watchingOutput = true;
            EventlogRequests.watchOnceCreated(client, job.id(), "guest.output", output::accept);
          }
        });
    client.awaitUntil(job::isOver);
    if (job.hasStarted() && output.isSilent()) {
      // The first watch may never be answered, so it is dropped for one that cannot wait.
      invocation.close();
      EventlogRequests.watch(invocation.client(), job.id(), "guest.output", output::accept);
    }
    invocation.client().awaitAtMost(0);
  }

  private void throughRestarts(Runnable watch) {
    invocation.client(); // A backend that was never there is not waited for.
    long lostAt = 0;
    for (boolean first = true; ; first = false) {
      long connectedAt = System.nanoTime();
      try {
        watch.run();
        return;
      } catch (ConnectionException e) {
        // A backend that drops us again at once has not really returned.
        if (first || System.nanoTime() - connectedAt > SETTLED_NANOS) {
          lostAt = System.nanoTime();
          terminal.message("lost the backend; waiting " + PATIENCE_SECONDS + "s for it to return");
        }
        invocation.close();
        LockSupport.parkNanos(RETRY_NANOS);
        patiently(invocation::client, lostAt);
      }
    }
  }

  private static Client patiently(Supplier<Client> connect, long sinceNanos) {
    while (System.nanoTime() - sinceNanos < TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
      try {
        return connect.get();
      } catch (ConnectionException e) {
        LockSupport.parkNanos(RETRY_NANOS);
      }
    }
    throw new FailureException(
        "the backend did not return; jobs go on without it, so use daybook wait once it is back");
  }
}
