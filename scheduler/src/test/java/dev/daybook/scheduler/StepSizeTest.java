package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.JobId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A pass over many large bookings gives way to commands, though it makes few attempts. */
class StepSizeTest {

  @Test
  void bookingsOfTheWholeMachineTakeManyStepsAndFollowEachOther() {
    Cluster cluster =
        new Cluster(
            nodesOf(1000, 2) + "[scheduler]\npolicy = 'conservative'\nreservation-depth = 128");
    cluster.submit(nodes(1).limit(100));
    cluster.queues(ClusterEventType.QUEUE_STOP);
    List<JobId> jobs =
        IntStream.range(0, 60).mapToObj(index -> cluster.submit(nodes(1000).limit(100))).toList();
    List<Duration> steps = new ArrayList<>();
    cluster.engine().timePasses(steps::add);

    cluster.queues(ClusterEventType.QUEUE_START);

    cluster.check(jobs.get(59)).isExpectedAt(6000);
    assertThat(steps).hasSizeBetween(8, 60);
  }
}
