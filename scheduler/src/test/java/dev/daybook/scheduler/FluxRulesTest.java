package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.scheduler.command.ChangeQueue;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import org.junit.jupiter.api.Test;

/** Keys of Flux's configuration that change what happens to a job or a queue. */
class FluxRulesTest {
  @Test
  void aVirtualQueueHasItsParentsNodesAndLimitsAndStopsWithIt() {
    Cluster cluster =
        new Cluster(
            nodesOf(2, 1)
                + """
        [queues.debug]
        hosts = "n1"
        policy.limits.duration = "1m"
        [queues.quick]
        parent = "debug"
        """);
    assertThatThrownBy(() -> cluster.submit(nodes(1).queue("quick").limit(61)))
        .hasMessageContaining("limit of 1m for queue quick");

    cluster.run(new ChangeQueue(Cluster.OWNER, ClusterEventType.QUEUE_STOP, "debug", ""));
    JobId id = cluster.submit(nodes(1).queue("quick").limit(60));
    cluster.check(id).waits();

    cluster.run(new ChangeQueue(Cluster.OWNER, ClusterEventType.QUEUE_START, "debug", ""));
    cluster.check(id).runsOn("n1");
  }

  @Test
  void stopQueuesOnRestartStopsThemAtARestartButNotAtAReload() {
    String toml = nodesOf(2, 1) + "[job-manager]\nstop-queues-on-restart = true";
    Cluster cluster = new Cluster(toml);
    cluster.reload(toml, false);
    cluster.check(cluster.submit(nodes(1))).runs();

    cluster.restart();

    cluster.check(cluster.submit(nodes(1))).waits();
    assertThat(cluster.state().queue("").stopped().reason()).contains("due to restart");
  }

  @Test
  void submitHoldHoldsEachJobUntilItIsReleased() {
    Cluster cluster = withPlugins("{ load = '/usr/lib/flux/submit-hold.so' }", "");
    JobId id = cluster.submit(nodes(1));
    assertThat(cluster.job(id).isHeld()).isTrue();

    cluster.urgency(id, 16);

    cluster.check(id).runs();
  }

  @Test
  void removingALimitsPluginLiftsThatLimit() {
    Cluster cluster =
        withPlugins(
            "{ remove = '.limit-dur*' }",
            "[policy.limits]\nduration = '1m'\njob-size.max.nnodes = 1");

    cluster.check(cluster.submit(nodes(1).limit(100))).runs();
    assertThatThrownBy(() -> cluster.submit(nodes(2))).hasMessageContaining("limit of 1");
  }

  @Test
  void allocBypassGivesTheOwnerNodesThatAreInUse() {
    Cluster cluster = withPlugins("{ load = 'alloc-bypass.so' }", "");
    JobId holder = cluster.submit(nodes(2));
    JsonNode bypass = Json.object().set("R", cluster.job(holder).resources().toFluxJson());

    assertThatThrownBy(() -> cluster.submit(nodes(2).with("alloc-bypass", bypass).by(7)))
        .hasMessageContaining("cannot use alloc bypass");
    JobId tool = cluster.submit(nodes(2).with("alloc-bypass", bypass));
    cluster.check(tool).runsOn("n[0-1]");
    cluster.exit(tool, 0);

    cluster.check(cluster.submit(nodes(1))).waits();
  }

  private static Cluster withPlugins(String directives, String more) {
    return new Cluster(nodesOf(2, 1) + "[job-manager]\nplugins = [" + directives + "]\n" + more);
  }
}
