package dev.daybook.backend.rpc.service;

import dev.daybook.backend.engine.DurableLog;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.rpc.Outages;
import dev.daybook.backend.store.Snapshots;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.state.StateView;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What the services work with.
 *
 * @param problems a line for each plugin, or part of Flux, that is not working
 * @param queries threads for reading a cut or a file, which neither the engine nor the socket waits
 *     for
 */
public record Services(
    EngineThread engine,
    Supplier<Config> currentConfig,
    StateDirectory dir,
    DurableLog log,
    Outages outages,
    Snapshots snapshots,
    Supplier<List<String>> problems,
    ExecutorService queries) {

  /** A reload may replace it at any moment. */
  public Config config() {
    return currentConfig.get();
  }

  /** Whether private mode lets a caller see other users' jobs. */
  public boolean showsAllTo(Caller caller) {
    return caller.seesAll(config().access());
  }

  public boolean shows(Job job, Caller caller) {
    return job.userid() == caller.userid() || showsAllTo(caller);
  }

  /** For answers that count other users' jobs. */
  public void requireNotPrivate(Caller caller) {
    if (!showsAllTo(caller)) {
      throw new Rejection(
          Rejection.Kind.DENIED,
          "not permitted: in private mode, only the owner and admins see this");
    }
  }

  /** A job that private mode hides from a caller is answered for as one that does not exist. */
  public Job findFor(Caller caller, StateView state, JobId id) {
    Job job = find(state, id);
    if (!shows(job, caller)) {
      throw unknownJob();
    }
    return job;
  }

  /** Something brief, read on the engine's thread. The answer waits until it is durable. */
  public <R> CompletableFuture<R> read(Function<StateView, R> reader) {
    return engine.ask(view -> reader.apply(view.state()));
  }

  /** Something long, read from the jobs as they are now. */
  public <R> CompletableFuture<R> scan(Function<Jobs, R> reader) {
    return read(StateView::cutJobs).thenApplyAsync(reader, queries);
  }

  public CompletableFuture<Job> job(JobId id) {
    return read(state -> find(state, id));
  }

  public static Job find(StateView state, JobId id) {
    Job job = state.jobs().find(id);
    if (job == null) {
      throw unknownJob();
    }
    return job;
  }

  private static Rejection unknownJob() {
    return new Rejection(Rejection.Kind.NOT_FOUND, "unknown job id");
  }
}
