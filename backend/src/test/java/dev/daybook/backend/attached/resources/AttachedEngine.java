package dev.daybook.backend.attached.resources;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.attached.broker.BrokerLink;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.engine.Reloader;
import dev.daybook.backend.engine.SystemClock;
import dev.daybook.backend.rpc.Outages;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.SocketServer;
import dev.daybook.backend.store.JournalLog;
import dev.daybook.journal.Journal;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Client;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Toml;
import dev.daybook.scheduler.core.Follower;
import dev.daybook.scheduler.fake.FakeExecutor;
import dev.daybook.scheduler.fake.FakePlugins;
import dev.daybook.scheduler.fake.Spec;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.resource.NodeStatus;
import dev.daybook.statemachine.state.State;
import dev.daybook.statemachine.state.StateView;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.jspecify.annotations.Nullable;

/** The engine and its journal, attached to a broker for resources alone. Its jobs never end. */
final class AttachedEngine implements AutoCloseable {
  final StateDirectory dir;
  final BrokerLink link;
  final FluxResources resources;
  final EngineThread engine = new EngineThread();
  final List<ClusterEvent> events = new CopyOnWriteArrayList<>();
  private final Journal journal;
  private final SocketServer server;

  /** With no TOML, it goes on with the journaled configuration. */
  AttachedEngine(Path state, Path broker, @Nullable String toml) throws IOException {
    dir = new StateDirectory(state);
    AtomicReference<State> rebuilt = new AtomicReference<>();
    journal = Journal.open(dir, engine, () -> rebuilt.set(Rebuild.of(dir, Until.END).state()));
    link = BrokerLink.open(dir, broker);
    resources = FluxResources.acquire(link, engine);
    Config config =
        resources.configure(
            toml != null ? Toml.parse(toml) : Json.parse(rebuilt.get().configuration().json()));
    Engine core =
        new Engine(
            rebuilt.get(),
            config,
            new FakePlugins().with(new SystemClock(), new JournalLog(journal), new FakeExecutor()));
    core.events()
        .addFollower(
            new Follower() {
              @Override
              public void onCluster(ClusterEvent event) {
                events.add(event);
              }
            });
    Reloader reloader = new Reloader(engine, config);
    resources.follow(
        core,
        () ->
            reloader.inTurn(
                () -> {
                  resources.useLatestNodes();
                  return reloader.apply(
                      resources.configure(Json.parse(config.json())), true, resources.alignment());
                }));
    engine.start(core, new JournalLog(journal));
    Router theirs = new Router(new Outages());
    resources.addTo(theirs);
    link.serve("job-manager", theirs).join();
    link.serve("feasibility", theirs).join();
    Router ours = new Router(new Outages());
    resources.override(ours);
    server = new SocketServer(dir.socket(), ThisUser.ID, config.access(), ours);
  }

  <R> R read(Function<StateView, R> reader) {
    return engine.ask(view -> reader.apply(view.state())).join();
  }

  JobId submit(Spec spec) {
    return engine.execute(spec.toCommand()).join().id();
  }

  Job job(JobId id) {
    return read(state -> state.job(id));
  }

  Job awaitJob(JobId id, JobState wanted) {
    return soon().until(() -> job(id), job -> job.state() == wanted);
  }

  /** Each node's state and any reason, in rank order: {@code "up, drained fan, down offline"}. */
  String nodes() {
    return read(
        state ->
            state.resources().nodes().stream()
                .map(AttachedEngine::describe)
                .collect(Collectors.joining(", ")));
  }

  private static String describe(Node node) {
    NodeStatus.Mark mark = node.state() == NodeState.SHRUNK ? null : node.status().decisive();
    return (node.state().label() + " " + (mark == null ? "" : mark.reason())).strip();
  }

  void awaitNodes(String expected) {
    soon().untilAsserted(() -> assertThat(nodes()).isEqualTo(expected));
  }

  List<String> eventNames() {
    return events.stream().map(ClusterEvent::eventName).toList();
  }

  /** Asks on the daemon's own socket. */
  void call(String topic, ObjectNode request) {
    try (Client client = Client.connect(dir.socket())) {
      client.call(topic, request);
    }
  }

  static ConditionFactory soon() {
    return Awaitility.await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofSeconds(30));
  }

  @Override
  public void close() throws IOException {
    server.close();
    link.close();
    try {
      engine.stop();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    journal.close();
  }
}
