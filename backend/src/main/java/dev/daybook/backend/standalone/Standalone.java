package dev.daybook.backend.standalone;

import dev.daybook.backend.engine.ConfigFile;
import dev.daybook.backend.engine.DurableLog;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.engine.Reloader;
import dev.daybook.backend.host.Machine;
import dev.daybook.backend.mode.CloseStack;
import dev.daybook.backend.mode.Mode;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.jobquery.TaskData;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.port.Clock;
import dev.daybook.scheduler.port.ScriptRunner;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The nodes are those of the configuration, and every task runs on this host. */
public final class Standalone implements Mode {
  private static final Logger LOG = LoggerFactory.getLogger(Standalone.class);

  private final StateDirectory dir;
  private final EngineThread engine;
  private final CloseStack parts;
  private final @Nullable Path configFile;
  private final Inventory.Host thisHost;
  private final @Nullable Config given;

  /** A bad configuration is refused here, before the state directory is made. */
  public Standalone(
      StateDirectory dir, @Nullable Path configFile, EngineThread engine, CloseStack parts)
      throws IOException {
    this.dir = dir;
    this.engine = engine;
    this.parts = parts;
    this.configFile = configFile;
    this.thisHost = Machine.THIS.describe();
    this.given =
        configFile == null
            ? null
            : ConfigFile.read(configFile, document -> Config.parse(document, thisHost));
  }

  @Override
  public Configured configure(State state) throws IOException {
    Path wasAttached = dir.attachedMark();
    if (Files.exists(wasAttached) && state.counts().in(JobState.ACTIVE) > 0) {
      throw new IOException(
          "the active jobs of "
              + dir.root()
              + " are a Flux instance's; add --attach or, to take them over here, remove "
              + wasAttached);
    }
    if (Files.notExists(dir.relay())) {
      Files.deleteIfExists(wasAttached);
    }
    // Falling back to this one host would fail every pending job of a cluster for a forgotten
    // option.
    Config config = given != null ? given : Config.parse(ConfigFile.journaled(state), thisHost);
    // Nor may an empty or truncated file do that.
    if (namesNodes(state.configuration().json())
        && !namesNodes(config.json())
        && state.counts().in(JobState.ACTIVE) > 0) {
      throw new FormatException(
          "resource.config: the configuration names no nodes, but jobs are active on those of the last start; name the nodes, or cancel the jobs first");
    }
    int hosts = config.inventory().hosts().size();
    if (hosts > 1) {
      LOG.info("{} hosts are configured, but every task runs on this one", hosts);
    }
    warnIfOutOfGuestsReach(config);
    return new Configured() {
      @Override
      public Config config() {
        return config;
      }

      @Override
      public Executing openExecutors(Reloader reloader, Clock clock, DurableLog log)
          throws IOException {
        JobScripts scripts = parts.keep(new JobScripts(dir, config.dispatch(), engine::report));
        reloader.add(scripts);
        LocalExecutor executor =
            parts.keep(
                new LocalExecutor(
                    dir,
                    scripts,
                    engine::report,
                    () -> reloader.get().access().outputQuotaBytes()));
        executor.forgetPurged(state);
        return new OnThisHost(
            executor,
            scripts,
            new SpooledJobs(dir.spool(), executor.processes()),
            force -> reload(reloader, force));
      }
    };
  }

  /** Nothing here follows the engine, so the last two stages are one. */
  private record OnThisHost(
      LocalExecutor executor,
      ScriptRunner scripts,
      TaskData taskData,
      Function<Boolean, CompletableFuture<?>> reloader)
      implements Executing, Mode.Running {
    @Override
    public Mode.Running follow(Engine core) {
      return this;
    }

    @Override
    public void serve(Services services, Router own) {
      JobIngestService.addTo(own, services);
      new ShellService(services).addTo(own);
      new TerminalService(services).addTo(own);
      new OutputService(services, executor.processes()).addTo(own);
    }

    @Override
    public CompletableFuture<?> reload(boolean force) {
      return reloader.apply(force);
    }
  }

  private CompletableFuture<?> reload(Reloader config, boolean force) {
    return config.inTurn(
        () -> {
          if (configFile == null) {
            throw Rejection.invalid(
                "the backend was started without --config, so there is no file to read again; restart it with --config FILE");
          }
          Config next = ConfigFile.read(configFile, document -> Config.parse(document, thisHost));
          warnIfOutOfGuestsReach(next);
          return config.apply(next, force, core -> {});
        });
  }

  /**
   * Warns if guests cannot reach the socket. It is no error, as a site may mean to admit only one
   * group.
   */
  private void warnIfOutOfGuestsReach(Config config) throws IOException {
    if (!config.access().allowsGuests()) {
      return;
    }
    Path root = dir.root().toRealPath();
    for (Path above = root; above != null; above = above.getParent()) {
      if (!Files.getPosixFilePermissions(above).contains(PosixFilePermission.OTHERS_EXECUTE)) {
        // A directory above ours may keep secrets that are not ours to give away.
        LOG.warn(
            "Guests are allowed, but cannot enter {} to reach the socket; {}",
            above,
            above.equals(root)
                ? "chmod o+x it"
                : "move the state directory to where they can, such as /var/lib/daybook");
      }
    }
  }

  private static boolean namesNodes(String json) {
    return Json.parse(json).path("resource").has("config");
  }
}
