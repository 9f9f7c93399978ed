package dev.daybook.backend;

import dev.daybook.backend.engine.JournalLog;
import dev.daybook.backend.engine.Reloader;
import dev.daybook.backend.server.Router;
import dev.daybook.backend.service.Services;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.port.Clock;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.scheduler.port.Plugins;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Where the nodes come from and the jobs run: on this host, or in a Flux instance. The daemon calls
 * the methods up to {@link #serve} once each, in this order.
 */
interface Mode {
  Config configure(State state) throws IOException;

  /** What runs prologs, epilogs and housekeeping. */
  Plugins scripts(Reloader config) throws IOException;

  /** Journals what happened elsewhere while the daemon was away, before the engine is made. */
  default void catchUp(State state, Config config, Clock clock, JournalLog log)
      throws IOException {}

  JobExecutor executor(State state) throws IOException;

  /** Before the engine's thread starts. */
  default void follow(Engine core, Reloader config) {}

  /** Once the engine runs. It may change the topics of the daemon's own socket. */
  default void serve(Services services, Router own) throws IOException {}

  /** Reads the configuration again, from where it came. Any thread. */
  CompletableFuture<?> reload(Reloader config, boolean force);

  /** A line for each thing that is not working. Any thread, at any time. */
  default List<String> problems() {
    return List.of();
  }

  /** Completes if the daemon is to stop, and fails if it cannot go on. */
  default CompletableFuture<?> ended() {
    return new CompletableFuture<>();
  }
}
