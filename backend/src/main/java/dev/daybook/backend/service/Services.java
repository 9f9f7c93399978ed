package dev.daybook.backend.service;

import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.snapshot.Snapshots;
import dev.daybook.journal.Journal;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.state.State;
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
    Config config,
    StateDirectory dir,
    Journal journal,
    Snapshots snapshots,
    Allowances allowances,
    Supplier<List<String>> problems,
    ExecutorService queries) {

  /** Something brief, read on the engine's thread. The answer waits until it is durable. */
  public <R> CompletableFuture<R> read(Function<State, R> reader) {
    return engine.execute(context -> reader.apply(context.state()));
  }

  /** Something long, read from the jobs as they are now. */
  public <R> CompletableFuture<R> scan(Function<Jobs, R> reader) {
    return read(State::cutJobs).thenApplyAsync(reader, queries);
  }

  public CompletableFuture<Job> job(JobId id) {
    return read(state -> find(state, id));
  }

  public static Job find(State state, JobId id) {
    Job job = state.jobs().find(id);
    if (job == null) {
      throw new Rejection(Rejection.Kind.NOT_FOUND, "unknown job id");
    }
    return job;
  }
}
