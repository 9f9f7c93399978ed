package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.cores;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.command.AlignInstance;
import dev.daybook.scheduler.command.AlignNodes;
import dev.daybook.scheduler.command.Update;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Toml;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.FakeClock;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.resource.ResourceGraph;
import dev.daybook.statemachine.state.State;
import dev.daybook.statemachine.state.StateCodec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the engine does differently when its nodes are a Flux instance's. */
class UnderFluxTest {
  private static final Inventory FLUX_NODES = Cluster.config(nodesOf(2, 4)).inventory();

  private final Cluster cluster = new Cluster(nodesOf(2, 4));

  @BeforeEach
  void attach() {
    cluster.restart(attached(""));
  }

  @Test
  void noJobIsGivenTimeBeyondTheInstance() {
    JobId brief = cluster.submit(cores(1).limit(50));
    JobId lengthy = cluster.submit(cores(1).limit(150));
    expireAt(100);
    assertThatThrownBy(() -> cluster.submit(cores(1).limit(150)))
        .hasMessageContaining("exceeds remaining instance lifetime");
    JobId endless = cluster.submit(cores(1));
    assertExpirations(Map.of(brief, 50, lengthy, 100, endless, 100));
    assertThatThrownBy(() -> setLimit(brief, 101))
        .hasMessageContaining("outlast the Flux instance");

    expireAt(200);
    assertExpirations(Map.of(brief, 50, lengthy, 150, endless, 200));
    expireAt(40);
    assertExpirations(Map.of(brief, 40, lengthy, 40, endless, 40));

    // The timeout is job-exec's to raise, and ours only when that is half a minute late.
    cluster.advance(69);
    cluster.check(endless).runs();
    cluster.advance(2);
    cluster.check(endless).ended(JobResult.TIMEOUT);
    JobId late = cluster.submit(cores(1));
    cluster.check(late).waits();
    expireAt(90);
    assertExpirations(Map.of(late, 90));
  }

  @Test
  void jobsWithoutLimitsDoNotStarveALargeOneByEndingWithTheInstance() {
    expireAt(100);
    cluster.submit(nodes(1));
    cluster.submit(nodes(2));

    cluster.check(cluster.submit(nodes(1))).waits();
  }

  @Test
  void aStandaloneStartForgetsTheExpiration() {
    expireAt(100);
    cluster.restart(nodesOf(2, 4));
    cluster.advance(200);

    cluster.check(cluster.submit(cores(1))).runs();
  }

  @Test
  void aPendingJobFailsWhenItsPropertyIsGone() {
    cluster.run(new AlignInstance(Map.of("fast", IdSet.of(1)), Timestamp.NEVER));
    JobId running = cluster.submit(nodes(1).requires("fast"));
    JobId pending = cluster.submit(nodes(1).requires("fast"));

    cluster.run(new AlignInstance(Map.of(), Timestamp.NEVER));

    cluster.check(running).runsOn("n1");
    cluster.check(pending).failedWith("alloc", "no node matches");
  }

  @Test
  void onlySimulatedJobsAreFailedForALostNode() {
    JobId real = cluster.submit(nodes(1));
    JobId simulated = cluster.submit(nodes(1).simulated(100));
    var offline = new AlignNodes.Condition(false, "offline", null);

    cluster.run(new AlignNodes(Map.of(0, offline, 1, offline), ""));

    cluster.check(real).runs();
    cluster.check(simulated).failedWith("node-failure", "n1");
  }

  @Test
  void aSnapshotKeepsWhatFluxSaid() {
    cluster.run(new AlignInstance(Map.of("fast", IdSet.of(1)), FakeClock.at(100)));
    cluster.run(new AlignNodes(Map.of(0, new AlignNodes.Condition(false, null, "fan")), ""));
    cluster.nodes(ClusterEventType.DRAIN, "1");
    List<State> restored = new ArrayList<>();

    StateCodec.write(cluster.state().cut(), head -> restored.add(StateCodec.readHead(head)));

    ResourceGraph graph = restored.get(0).resources();
    assertThat(restored.get(0).expiration()).isEqualTo(FakeClock.at(100));
    assertThat(graph.withProperty("fast")).isEqualTo(IdSet.of(1));
    assertThat(graph.nodes())
        .extracting(node -> node.status().drainedInFlux())
        .containsExactly(true, false);
  }

  @Test
  void aSitesFileAddsOnlyWhatFluxDoesNotKnow() {
    Config config =
        attached(
            """
        [resource]
        path = "/etc/flux/R"
        history = "30d"
        exclude = "login,n0"
        [[resource.config]]
        hosts = "login,n[0-9]"
        cores = "0-63"
        properties = ["batch"]
        [[resource.config]]
        hosts = "n1"
        system-cores = "0"
        memory = "1K"
        rack = "a"
        """);

    assertThat(config.inventory().hosts())
        .extracting(Inventory.Host::traits)
        .containsExactly(
            new Inventory.Traits(
                IdSet.range(0, 3), IdSet.EMPTY, IdSet.EMPTY, 0, "", List.of(), true),
            new Inventory.Traits(
                IdSet.range(0, 3), IdSet.of(0), IdSet.EMPTY, 1024, "a", List.of(), false));
    assertThatThrownBy(() -> attached("[[resource.config]]\nhosts = 'n1'\nsystem-cores = '4'"))
        .hasMessageContaining("system-cores of n1");
    assertThatThrownBy(() -> attached("[queues.q]\nhosts = 'n2'"))
        .hasMessageContainingAll("queues.q.hosts", "n2");
  }

  @Test
  void eachEventOfAJobHasATimeOfItsOwnAlsoAfterARestart() {
    JobId id = cluster.submit(cores(1));
    cluster.exit(id, 0);
    List<Job.Logged> eventlog = cluster.job(id).eventlog();
    cluster.restart();

    assertThat(eventlog.stream().map(Job.Logged::time).toList())
        .hasSize(10)
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(cluster.job(id).eventlog()).isEqualTo(eventlog);
  }

  @Test
  void aJobThatCanNeverFitHasAnIdAndThenAnException() {
    cluster.check(cluster.submit(cores(999))).failedWith("alloc", "unsatisfiable");
  }

  private static Config attached(String toml) {
    return Config.attached(Toml.parse(toml), FLUX_NODES);
  }

  private void expireAt(int seconds) {
    cluster.run(new AlignInstance(Map.of(), FakeClock.at(seconds)));
  }

  private void setLimit(JobId id, int seconds) {
    cluster.run(
        new Update(Cluster.OWNER, id, Json.object().put("attributes.system.duration", seconds)));
  }

  /** Each event takes a microsecond, so a job starts a few of them after its submission. */
  private void assertExpirations(Map<JobId, Integer> seconds) {
    seconds.forEach(
        (id, at) ->
            assertThat(cluster.job(id).expiration())
                .isBetween(FakeClock.at(at), FakeClock.at(at).plus(Duration.ofMillis(1))));
  }
}
