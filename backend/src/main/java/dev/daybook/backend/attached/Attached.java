package dev.daybook.backend.attached;

import dev.daybook.backend.attached.kvs.KvsSeal;
import dev.daybook.backend.attached.kvs.StockJobs;
import dev.daybook.backend.engine.DurableLog;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.engine.Reloader;
import dev.daybook.backend.host.ProcessUser;
import dev.daybook.backend.mode.CloseStack;
import dev.daybook.backend.mode.Mode;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.port.Clock;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The daemon is the job manager and scheduler of a Flux instance, which runs the jobs. */
public record Attached(
    StateDirectory dir,
    Path brokerSocket,
    @Nullable Path configFile,
    EngineThread engine,
    CloseStack parts)
    implements Mode {
  /**
   * Connects to the broker only now that the state directory is locked, so as not to displace a
   * live daemon.
   */
  @Override
  public Configured configure(State state) throws IOException {
    long running = state.counts().in(JobState.RUNNING);
    if (running > 0 && Files.notExists(dir.attachedMark())) {
      throw new IOException(
          "%s has %d running job(s) of a standalone backend, which Flux knows nothing of; run daybook serve without --attach until they end, or cancel them"
              .formatted(dir.root(), running));
    }
    FluxConnection flux = FluxConnection.open(this);
    Config config = flux.site().read();
    return new Configured() {
      @Override
      public Config config() {
        return config;
      }

      @Override
      public Executing openExecutors(Reloader reloader, Clock clock, DurableLog log)
          throws IOException {
        Set<JobId> adopted = Set.of();
        if (new KvsSeal(flux.kvs()).holds(dir, log.lastSeq())) {
          flux.mirror().assumeStored(state.jobs().stream().filter(job -> job.state().isActive()));
        } else if (flux.run().isNew() || !flux.broker().isResumed()) {
          adopted =
              new StockJobs(flux.kvs(), dir, state, config, log)
                  .adopt(log.lastSeq(), clock, ProcessUser.THIS.userid());
        }
        return new FluxJobManager(Attached.this, flux, reloader, state, adopted);
      }
    };
  }
}
