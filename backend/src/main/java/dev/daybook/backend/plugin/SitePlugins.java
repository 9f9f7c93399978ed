package dev.daybook.backend.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.daybook.backend.engine.EngineThread;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.PluginConfig;
import dev.daybook.scheduler.port.Plugins;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The engine's way to a site's own code. Any thread may ask for its problems, or close it. */
public final class SitePlugins implements Plugins, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SitePlugins.class);

  private final Plugins scripts;
  private final PriorityRequests requests;
  private final HookCalls calls;
  private final List<Supervisor> supervisors = new ArrayList<>();
  private final @Nullable Supervisor priority;
  private final @Nullable Supervisor hook;
  private final Map<String, OptionalLong> userids = new HashMap<>();

  /** Starts the configured plugins. One that cannot start is a problem, not a failure. */
  public SitePlugins(Config config, EngineThread engine, Plugins scripts) {
    this.scripts = scripts;
    this.requests = new PriorityRequests(engine);
    this.calls = new HookCalls(engine::report);
    this.priority =
        supervise(
            "priority plugin",
            config.priority().plugin(),
            ServiceTransport::priority,
            requests,
            config.priority().timeout());
    this.hook =
        supervise(
            "run hook",
            config.dispatch().hook(),
            ServiceTransport::hook,
            calls,
            config.dispatch().timeout());
  }

  private @Nullable Supervisor supervise(
      String name,
      @Nullable PluginConfig plugin,
      Function<String, Run.Transport> service,
      Questions questions,
      Duration timeout) {
    if (plugin == null) {
      return null;
    }
    Run.Transport transport =
        plugin.command().isEmpty()
            ? service.apply(plugin.service())
            : new CommandTransport(plugin.command());
    Supervisor supervisor = new Supervisor(name, questions, transport, timeout);
    supervisors.add(supervisor);
    supervisor.start();
    return supervisor;
  }

  @Override
  public void requestPriority(Job job) {
    requests.add(job);
    requireNonNull(priority).wake();
  }

  @Override
  public void askHook(Job job, long call) {
    calls.add(job, call);
    requireNonNull(hook).wake();
  }

  @Override
  public void runScript(Job job, Script script) {
    scripts.runScript(job, script);
  }

  @Override
  public void killScript(Job job, Script script) {
    scripts.killScript(job, script);
  }

  @Override
  public OptionalLong userid(String name) {
    OptionalLong number = Plugins.super.userid(name);
    return number.isPresent() ? number : userids.computeIfAbsent(name, SitePlugins::lookUp);
  }

  /** From id(1), so that a site's directory is asked too. */
  static OptionalLong lookUp(String name) {
    ProcessBuilder id = new ProcessBuilder("id", "--user", "--", name);
    try (InputStream out = id.redirectError(Redirect.DISCARD).start().getInputStream()) {
      String number = new String(out.readAllBytes(), UTF_8).strip();
      if (!name.isEmpty() && !number.isEmpty()) {
        return OptionalLong.of(Long.parseLong(number));
      }
      LOG.warn("The configuration names an unknown user, {}", FormatException.quote(name));
    } catch (IOException e) {
      LOG.warn("Could not look up user {}: {}", FormatException.quote(name), e.getMessage());
    }
    return OptionalLong.empty();
  }

  /** A line for each plugin that is not working. */
  public List<String> problems() {
    return supervisors.stream().flatMap(supervisor -> supervisor.problem().stream()).toList();
  }

  @Override
  public void close() {
    supervisors.forEach(Supervisor::close);
  }
}
