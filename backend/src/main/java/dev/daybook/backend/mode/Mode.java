package dev.daybook.backend.mode;

import dev.daybook.backend.engine.DurableLog;
import dev.daybook.backend.engine.Reloader;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.jobquery.TaskData;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.port.Clock;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.scheduler.port.ScriptRunner;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Where the nodes come from and the jobs run: on this host, or in a Flux instance. A start goes
 * through three stages, each of which only the one before can give.
 */
@FunctionalInterface
public interface Mode {
  /** Finds the configuration, once the state directory is locked and the state is rebuilt. */
  Configured configure(State state) throws IOException;

  /** The configuration is known, and there is no engine yet. */
  interface Configured {
    Config config();

    /** Journals what happened elsewhere while the daemon was away, and gets ready to run jobs. */
    Executing openExecutors(Reloader config, Clock clock, DurableLog log) throws IOException;
  }

  /** The mode has the ports that an engine needs. */
  interface Executing {
    JobExecutor executor();

    ScriptRunner scripts();

    /** Follows an engine that has been made, and whose thread has not started. */
    Running follow(Engine core);
  }

  /** The mode follows the engine. Any thread may call these methods. */
  interface Running {
    TaskData taskData();

    /**
     * Adds the mode's own topics to those of the daemon's socket, once the engine's thread runs.
     */
    void serve(Services services, Router own) throws IOException;

    /** Reads the configuration again, from where it came. */
    CompletableFuture<?> reload(boolean force);

    /** A line for each thing that is not working. */
    default List<String> problems() {
      return List.of();
    }

    /** Completes if the daemon is to stop, and fails if it cannot go on. */
    default CompletableFuture<?> ended() {
      return new CompletableFuture<>();
    }
  }
}
