package dev.daybook.backend.plugin;

import dev.daybook.statemachine.format.Fsd;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one plugin running: times it out, restarts it and reports it. Any thread may call it. */
final class PluginSupervisor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PluginSupervisor.class);
  private static final Duration TICK = Duration.ofMillis(50);
  private static final Duration FIRST_BACKOFF = Duration.ofMillis(100);
  private static final Duration MAX_BACKOFF = Duration.ofSeconds(10);

  /** A run that lasts so long is no part of a crash loop. */
  private static final Duration STEADY = Duration.ofSeconds(10);

  private static final Duration SWEEP_PERIOD = Duration.ofMinutes(1);

  private final String name;
  private final PluginRequests questions;
  private final PluginRun.Transport transport;
  private final Duration timeout;
  private final Thread thread;
  private volatile @Nullable PluginRun current;
  private volatile @Nullable String problem;
  private volatile boolean closed;

  PluginSupervisor(
      String name, PluginRequests questions, PluginRun.Transport transport, Duration timeout) {
    this.name = name;
    this.questions = questions;
    this.transport = transport;
    this.timeout = timeout;
    this.thread = new Thread(this::supervise, name);
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  /** Says that there is a new question. It never blocks. */
  void wake() {
    PluginRun run = current;
    if (run != null) {
      run.wake();
    }
  }

  /** The last fault, until the plugin has shown that it works again. */
  Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  private void supervise() {
    Duration backoff = FIRST_BACKOFF;
    while (!closed) {
      long startNanos = System.nanoTime();
      String fault = "the " + name + " " + BoundedLines.printable(runOnce(startNanos));
      if (closed) {
        return;
      }
      if (since(startNanos).compareTo(STEADY) > 0) {
        backoff = FIRST_BACKOFF;
      }
      problem = fault;
      LOG.warn("Restarting in {}: {}", Fsd.format(backoff), fault);
      stayDown(fault, backoff);
      backoff = Collections.min(List.of(backoff.multipliedBy(2), MAX_BACKOFF));
      questions.dropObsolete();
    }
  }

  /** Returns what ended it. */
  private String runOnce(long startNanos) {
    PluginRun run = new PluginRun(name, questions, transport);
    current = run;
    run.whenEnded(() -> LockSupport.unpark(thread));
    run.start();
    long sweptNanos = startNanos;
    String fault;
    while ((fault = run.fault()) == null) {
      LockSupport.parkNanos(TICK.toNanos());
      check(run, since(startNanos));
      if (closed) {
        run.end("was stopped");
      } else if (since(sweptNanos).compareTo(SWEEP_PERIOD) > 0) {
        questions.dropObsolete();
        sweptNanos = System.nanoTime();
      }
    }
    return fault;
  }

  private void check(PluginRun run, Duration age) {
    boolean idle;
    synchronized (questions) {
      if (questions.isOverdue(timeout)) {
        run.end("did not answer within " + Fsd.format(timeout));
      }
      idle = questions.isEmpty();
    }
    boolean works = run.hasAnswered() || (idle && age.compareTo(STEADY) > 0);
    if (problem != null && works && run.fault() == null) {
      problem = null;
      LOG.info("The {} works again", name);
    }
  }

  private void stayDown(String fault, Duration backoff) {
    long startNanos = System.nanoTime();
    do {
      synchronized (questions) {
        questions.pluginIsDown(fault);
      }
      LockSupport.parkNanos(TICK.toNanos());
    } while (!closed && since(startNanos).compareTo(backoff) < 0);
  }

  private static Duration since(long nanos) {
    return Duration.ofNanos(System.nanoTime() - nanos);
  }

  /** Stops the plugin. Open requests get no answer, as the next start makes them again. */
  @Override
  public void close() {
    closed = true;
    PluginRun run = current;
    if (run != null) {
      run.end("was stopped");
    }
  }
}
