package dev.daybook.backend.standalone.process;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.daybook.backend.host.ProcessUser;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs jobs on this host, and finds them again after a restart.
 *
 * <p>Any thread may call any method. Each returns at once, keeps its order among the calls for the
 * same job, and may be repeated. The work that can queue is bounded by the number of jobs. A spool
 * is for one open instance at a time.
 */
public final class LocalProcesses implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LocalProcesses.class);
  private static final Duration DEFAULT_GRACE = Duration.ofSeconds(5);
  private static final int LAUNCH_THREADS = 4;
  private static final int MAX_SIGNAL = 64;

  /** Hears what becomes of jobs. All calls come from one thread, which they must not hold up. */
  public interface Listener {
    void started(JobId id);

    /**
     * Something has gone wrong. At severity 0 the job has failed, and its {@link #ended} follows.
     */
    void exception(JobId id, String type, int severity, String note);

    /** What the job's processes used, just before {@link #ended}. */
    default void used(JobId id, JobEvent.Measured usage) {}

    /**
     * No process of the job is left. This always comes, and last. There is no status if the job
     * never started or the status is lost; an exception has said why, unless it was terminated.
     *
     * @param wallTime when the status was written, or {@link Timestamp#NEVER} if there is none
     */
    void ended(JobId id, OptionalInt waitStatus, Timestamp wallTime);
  }

  private final Path root;
  private final Listener listener;
  private final Duration grace;
  private final OutputQuota quota;
  private final SupervisorNews news;
  private final SupervisorLauncher launcher;

  // What may be slow has threads of its own, so that the watcher is always free to look and kill.
  private final ScheduledThreadPoolExecutor watcher = threads("watcher", 1);
  private final ScheduledThreadPoolExecutor launchers = threads("launcher", LAUNCH_THREADS);
  private final ScheduledThreadPoolExecutor janitor = threads("janitor", 1);

  // These two belong to the watcher.
  private final Map<JobId, WatchedJob> jobs = new HashMap<>();
  private final Map<JobId, Future<?>> nextLooks = new HashMap<>();

  /**
   * Gives terminated jobs five seconds between TERM and KILL.
   *
   * @param outputQuota each user's, in bytes, or 0 for the default
   */
  public LocalProcesses(Path spool, String fluxUri, Listener listener, LongSupplier outputQuota)
      throws IOException {
    this(spool, fluxUri, listener, outputQuota, DEFAULT_GRACE, ProcessUser.THIS);
  }

  LocalProcesses(
      Path spool,
      String fluxUri,
      Listener listener,
      LongSupplier outputQuota,
      Duration grace,
      ProcessUser identity)
      throws IOException {
    this.root = Spool.createRoot(spool);
    this.listener = listener;
    this.grace = grace;
    this.quota = new OutputQuota(root, outputQuota);
    this.launcher = new SupervisorLauncher(root, fluxUri, identity, quota);
    this.news = new SupervisorNews(root, item -> watcher.execute(() -> hear(item)));
    janitor.execute(this::recountOutput);
  }

  private void recountOutput() {
    try {
      quota.recount();
    } catch (IOException e) {
      LOG.warn("Cannot count the output in {}: {}", root, e.toString());
    }
  }

  private void hear(SupervisorNews.Item item) {
    WatchedJob job = jobs.get(item.job());
    if (job != null && job.hear(item)) {
      hurry(job);
    }
  }

  /**
   * Launches a job or, if it ever was launched, finds it again and repeats the reports on it. While
   * the job is being watched, another call adds nothing.
   *
   * @param startedBefore the job is known to have started, and so must not be launched
   * @param launch called on another thread, if at all; if it throws, the start has failed
   */
  public void start(JobId id, boolean startedBefore, Callable<Launch> launch) {
    Callable<Launch> lost =
        () -> {
          throw new IOException("it has started before, but is missing from the spool");
        };
    watcher.execute(
        () -> {
          if (!jobs.containsKey(id)) {
            takeUp(add(id), startedBefore ? lost : launch);
          }
        });
  }

  /**
   * Sends TERM to a job's processes, and KILL after the grace time. A job not yet launched never
   * will be. Of a job that has already ended, only {@link Listener#ended} is repeated.
   */
  public void terminate(JobId id) {
    end(id, WatchedJob::terminate);
  }

  /** As {@link #terminate}, but with KILL alone, so that a stopped job never runs again. */
  public void kill(JobId id) {
    end(id, WatchedJob::kill);
  }

  private void end(JobId id, Consumer<WatchedJob> how) {
    watcher.execute(
        () -> {
          WatchedJob job = jobs.get(id);
          if (job != null) {
            how.accept(job);
            hurry(job);
          } else {
            job = add(id);
            how.accept(job);
            takeUp(
                job,
                () -> {
                  throw new IllegalStateException("it was terminated");
                });
          }
        });
  }

  /** Signals every process of a job that was given to {@link #start} and has not ended. */
  public void signal(JobId id, int signum) {
    if (signum < 1 || signum > MAX_SIGNAL) {
      throw new IllegalArgumentException("signum must be from 1 to " + MAX_SIGNAL);
    }
    tell(id, job -> job.signal(signum), () -> {});
  }

  /**
   * Stops every process of a job until {@link #resume}. The answer comes on the listener's thread,
   * unless a later call takes over: empty once all are seen to be stopped, or else the problem.
   */
  public void suspend(JobId id, Consumer<String> answer) {
    tell(id, job -> job.suspend(answer), () -> answer.accept("it has no processes"));
  }

  public void resume(JobId id) {
    tell(id, WatchedJob::resume, () -> {});
  }

  /**
   * Answers, on the listener's thread, unless the job's tasks have ended. Its end is then reported,
   * or has been.
   */
  public void confirm(JobId id, Runnable stillThere) {
    tell(id, job -> job.confirm(stillThere), () -> {});
  }

  private void tell(JobId id, Consumer<WatchedJob> order, Runnable ifUnwatched) {
    watcher.execute(
        () -> {
          WatchedJob job = jobs.get(id);
          if (job == null) {
            ifUnwatched.run();
          } else {
            order.accept(job);
            hurry(job);
          }
        });
  }

  /** Removes an ended job's files, its output included. It must not be started again. */
  public void forget(JobId id) {
    watcher.execute(
        () -> {
          if (!jobs.containsKey(id)) {
            Spool spool = new Spool(root, id);
            clean(
                id,
                () -> {
                  quota.removeOutput(spool);
                  spool.delete();
                });
          }
        });
  }

  /** Removes an ended job's output, and notes for its readers that it was removed. */
  public CompletableFuture<?> removeOutput(JobId id) {
    Spool spool = new Spool(root, id);
    return CompletableFuture.runAsync(
        () -> {
          try {
            quota.removeOutput(spool);
            if (spool.hasStarted()) {
              spool.write(spool.removed(), "");
            }
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        janitor);
  }

  /** What a running job has used so far. It reads a file on the caller's thread. */
  public Optional<JobEvent.Measured> usage(JobId id) throws IOException {
    return new Spool(root, id).readUsage();
  }

  /** Forgets some of the jobs in the spool. It lists the spool on the caller's thread. */
  public void forgetAll(Predicate<JobId> which) throws IOException {
    Spool.list(root).stream().filter(which).forEach(this::forget);
  }

  /** The last few lines that a job's first task wrote. It reads them on the caller's thread. */
  public List<String> lastLines(JobId id) throws IOException {
    return new Spool(root, id).lastLines();
  }

  /** Stops watching, and drops the work not yet begun. Jobs go on running. */
  @Override
  public void close() {
    List<ScheduledThreadPoolExecutor> pools = List.of(watcher, launchers, janitor);
    for (ScheduledThreadPoolExecutor pool : pools) {
      pool.shutdown();
      pool.getQueue().clear();
    }
    try {
      for (ScheduledThreadPoolExecutor pool : pools) {
        pool.awaitTermination(2, SECONDS);
      }
      news.close();
      launcher.close();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IOException e) {
      LOG.debug("The supervisors' launcher has gone already", e);
    }
  }

  private WatchedJob add(JobId id) {
    WatchedJob job = new WatchedJob(new Spool(root, id), listener, grace);
    jobs.put(id, job);
    return job;
  }

  private void takeUp(WatchedJob job, Callable<Launch> launch) {
    if (job.spool().isClaimed()) {
      lookAfter(job, Duration.ZERO);
    } else {
      lookAfter(job, job.pause());
      launchers.execute(() -> launch(job, launch));
    }
  }

  /** Runs on a launcher thread. */
  private void launch(WatchedJob job, Callable<Launch> launch) {
    try {
      if (job.isTerminating()) {
        giveUp(job, null);
      } else {
        launcher.launch(
            job.spool(), launch.call(), forker -> watcher.execute(() -> job.awaitClaimBy(forker)));
      }
    } catch (Exception e) {
      giveUp(job, "cannot start the job: " + requireNonNullElse(e.getMessage(), e.toString()));
    }
  }

  private void giveUp(WatchedJob job, @Nullable String note) {
    watcher.execute(
        () -> {
          job.failedToLaunch(note);
          hurry(job);
        });
  }

  private void hurry(WatchedJob job) {
    Future<?> next = nextLooks.get(job.spool().id());
    if (next != null) {
      next.cancel(false);
      look(job);
    }
  }

  private void lookAfter(WatchedJob job, Duration pause) {
    nextLooks.put(
        job.spool().id(), watcher.schedule(() -> look(job), pause.toNanos(), NANOSECONDS));
  }

  private void look(WatchedJob job) {
    JobId id = job.spool().id();
    try {
      if (job.look()) {
        jobs.remove(id);
        nextLooks.remove(id);
        clean(id, job.spool()::tidy);
      } else {
        lookAfter(job, job.pause());
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot watch job {}; trying again in a second: {}", id.f58Plain(), e.toString());
      lookAfter(job, Duration.ofSeconds(1));
    }
  }

  private void clean(JobId id, SpoolWrite removal) {
    janitor.execute(() -> SpoolWrite.attempt(id, removal));
  }

  private static ScheduledThreadPoolExecutor threads(String name, int count) {
    ScheduledThreadPoolExecutor pool =
        new ScheduledThreadPoolExecutor(
            count,
            new io.netty.util.concurrent.DefaultThreadFactory("process-" + name, true),
            new ThreadPoolExecutor.DiscardPolicy());
    pool.setRemoveOnCancelPolicy(true);
    return pool;
  }
}
