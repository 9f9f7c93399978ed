package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Spec.nodes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.scheduler.command.Update;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import org.junit.jupiter.api.Test;

class TimeWarningTest {
  private final Cluster cluster = new Cluster(Cluster.nodesOf(1, 1));

  @Test
  void aJobIsSignalledOnceBeforeEachLimitThatItHas() {
    JobId id =
        cluster.submit(
            nodes(1)
                .limit(10)
                .with(
                    "shell",
                    Json.parse("{\"options\":{\"signal\":{\"signum\":12,\"timeleft\":6}}}")));
    cluster.advance(3);
    assertThat(warningsOf(id)).isZero();

    cluster.advance(1);
    cluster.restart();
    assertThat(warningsOf(id)).isOne();

    cluster.run(new Update(Cluster.OWNER, id, Json.object().put("attributes.system.duration", 20)));
    cluster.advance(9);
    assertThat(warningsOf(id)).isOne();
    cluster.advance(1);
    assertThat(warningsOf(id)).isEqualTo(2);
  }

  private long warningsOf(JobId id) {
    return cluster.executor.signals().stream().filter((id + ":12")::equals).count();
  }
}
