package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.cores;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.command.Reserve;
import dev.daybook.scheduler.command.Unreserve;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.FakeClock;
import dev.daybook.statemachine.format.JobId;
import java.util.List;
import org.junit.jupiter.api.Test;

class MaintenanceTest {
  private final Cluster cluster = new Cluster(nodesOf(2, 4));

  @Test
  void jobsThatWouldRunIntoAWindowWaitWhileShorterOnesBackfill() {
    reserve("all", 100, 200);
    JobId tooLong = cluster.submit(nodes(2).limit(101));
    JobId unlimited = cluster.submit(cores(1));
    JobId fits = cluster.submit(nodes(2).limit(100).simulated(100));
    cluster.check(fits).runs();
    cluster.restart();
    cluster.check(tooLong).isExpectedAt(200);

    cluster.advance(200);

    cluster.check(tooLong).startedAt(200);
    cluster.check(unlimited).waits();
    assertThat(cluster.state().reservations()).isEmpty();
  }

  @Test
  void namedUsersMayRunInIt() {
    reserve("n1", 0, 100, 7L);

    cluster.check(cluster.submit(nodes(1))).runsOn("n0");
    cluster.check(cluster.submit(nodes(1).limit(50))).waits();
    cluster.check(cluster.submit(nodes(1).limit(50).by(7))).runsOn("n1");
  }

  @Test
  void runningJobsThatMayRunIntoItAreNamedAndDeletingItFreesTheNodes() {
    cluster.submit(cores(1).limit(100));
    JobId overlaps = cluster.submit(cores(1).limit(101));
    assertThat(reserve("all", 100, 200)).containsExactly(overlaps);
    assertThatThrownBy(() -> reserve("all", 100, 200)).hasMessageContaining("already");
    JobId job = cluster.submit(cores(1));

    cluster.run(new Unreserve(Cluster.OWNER, "fans"));

    cluster.check(job).runs();
    assertThatThrownBy(() -> reserve("all", 100, 100)).hasMessageStartingWith("end:");
  }

  private List<JobId> reserve(String targets, int from, int until, Long... users) {
    return cluster
        .run(
            new Reserve(
                Cluster.OWNER,
                "fans",
                targets,
                FakeClock.at(from),
                FakeClock.at(until),
                List.of(users),
                ""))
        .inTheWay();
  }
}
