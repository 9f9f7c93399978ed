package dev.daybook.backend.plugin;

import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.engine.Reloader;
import dev.daybook.replay.user.Passwd;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.PluginConfig;
import dev.daybook.scheduler.port.PrioritySource;
import dev.daybook.scheduler.port.RunHookPort;
import dev.daybook.scheduler.port.UserDirectory;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.job.Job;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The engine's way to a site's own code. Any thread may ask for its problems, or close it. */
public final class SitePlugins
    implements PrioritySource, RunHookPort, UserDirectory, Reloader.Dependent, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SitePlugins.class);

  /** A plugin as one configuration has it. It has no supervisor if it is not configured. */
  private record Plugin<Q extends PluginRequests>(
      @Nullable PluginConfig config,
      Duration timeout,
      Q questions,
      @Nullable PluginSupervisor supervisor) {
    static <Q extends PluginRequests> Plugin<Q> of(
        String name,
        @Nullable PluginConfig config,
        Duration timeout,
        Q questions,
        Function<String, PluginRun.Transport> service) {
      if (config == null) {
        return new Plugin<>(null, timeout, questions, null);
      }
      PluginRun.Transport transport =
          config.command().isEmpty()
              ? service.apply(config.service())
              : new CommandTransport(config.command());
      return new Plugin<>(
          config, timeout, questions, new PluginSupervisor(name, questions, transport, timeout));
    }

    /** Starts the next plugin in place of this one, unless their settings are the same. */
    Plugin<Q> replacedBy(Plugin<Q> next) {
      if (Objects.equals(config, next.config) && timeout.equals(next.timeout)) {
        return this;
      }
      ifConfigured(PluginSupervisor::close);
      next.ifConfigured(PluginSupervisor::start);
      return next;
    }

    void ifConfigured(Consumer<PluginSupervisor> action) {
      if (supervisor != null) {
        action.accept(supervisor);
      }
    }
  }

  private final EngineThread engine;

  private final Map<String, Long> userids = new ConcurrentHashMap<>();
  private volatile Plugin<PriorityRequests> priority;
  private volatile Plugin<HookCalls> hook;

  /** Starts the configured plugins. One that cannot start is a problem, not a failure. */
  public SitePlugins(Config config, EngineThread engine) {
    this.engine = engine;
    lookUpUsers(config);
    this.priority = priorityOf(config, engine);
    this.hook = hookOf(config, engine);
    priority.ifConfigured(PluginSupervisor::start);
    hook.ifConfigured(PluginSupervisor::start);
  }

  private static Plugin<PriorityRequests> priorityOf(Config config, EngineThread engine) {
    return Plugin.of(
        "priority plugin",
        config.priority().plugin(),
        config.priority().timeout(),
        new PriorityRequests(engine),
        ServiceTransport::priority);
  }

  private static Plugin<HookCalls> hookOf(Config config, EngineThread engine) {
    return Plugin.of(
        "run hook",
        config.dispatch().hook(),
        config.dispatch().timeout(),
        new HookCalls(engine::report),
        ServiceTransport::hook);
  }

  @Override
  public Runnable prepare(Config next) {
    lookUpUsers(next);
    Plugin<PriorityRequests> nextPriority = priorityOf(next, engine);
    Plugin<HookCalls> nextHook = hookOf(next, engine);
    return () -> {
      priority = priority.replacedBy(nextPriority);
      hook = hook.replacedBy(nextHook);
    };
  }

  @Override
  public void requestPriority(Job job) {
    priority.questions.add(job);
    priority.ifConfigured(PluginSupervisor::wake);
  }

  @Override
  public void askHook(Job job, long call) {
    hook.questions.add(job, call);
    hook.ifConfigured(PluginSupervisor::wake);
  }

  @Override
  public OptionalLong userid(String name) {
    OptionalLong number = NUMERIC.userid(name);
    Long found = userids.get(name);
    return number.isPresent() || found == null ? number : OptionalLong.of(found);
  }

  /** The engine must not wait for a site's directory, so its users are looked up beforehand. */
  private void lookUpUsers(Config config) {
    Set<String> names = config.priority().namedUsers();
    userids.clear();
    userids.putAll(Passwd.idsOf(names));
    names.stream()
        .filter(name -> !userids.containsKey(name))
        .forEach(
            name ->
                LOG.warn(
                    "The configuration names an unknown user, {}", FormatException.quote(name)));
  }

  /** A line for each plugin that is not working. */
  public List<String> problems() {
    return supervisors().flatMap(supervisor -> supervisor.problem().stream()).toList();
  }

  private Stream<PluginSupervisor> supervisors() {
    return Stream.concat(
        Stream.ofNullable(priority.supervisor), Stream.ofNullable(hook.supervisor));
  }

  @Override
  public void close() {
    supervisors().forEach(PluginSupervisor::close);
  }
}
