package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.cores;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static dev.daybook.statemachine.event.ClusterEventType.DRAIN;
import static dev.daybook.statemachine.event.ClusterEventType.QUEUE_START;
import static dev.daybook.statemachine.event.ClusterEventType.QUEUE_STOP;
import static dev.daybook.statemachine.job.JobResult.COMPLETED;
import static dev.daybook.statemachine.job.JobResult.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.statemachine.format.JobId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestartTest {
  private final Cluster cluster = new Cluster(nodesOf(2, 4));

  @Test
  void aStoppedQueueAllocatesNothingAcrossRestarts() {
    cluster.queues(QUEUE_STOP);
    JobId job = cluster.submit(cores(1));

    cluster.engine().shutDown();
    cluster.settle();
    cluster.restart();
    cluster.restart();
    cluster.check(job).waits().logged(0, "alloc");

    cluster.queues(QUEUE_START);
    cluster.check(job).runs();
  }

  @Test
  void aChainOfAThousandSurvivesTwoRestartsAndRunsOnceInOrder() {
    cluster.queues(QUEUE_STOP);
    List<JobId> chain = new ArrayList<>(List.of(cluster.submit(cores(1).simulated(1))));
    while (chain.size() < 1000) {
      chain.add(
          cluster.submit(cores(1).simulated(1).depends("afterany", chain.get(chain.size() - 1))));
    }

    cluster.restart();
    cluster.restart();
    cluster.queues(QUEUE_START);
    cluster.advance(1000);

    for (int i = 0; i < chain.size(); i++) {
      cluster
          .check(chain.get(i))
          .ended(COMPLETED)
          .startedAt(i)
          .logged(1, "start")
          .logged(i == 0 ? 0 : 1, "dependency-add")
          .logged(i == 0 ? 2 : 0, "flux-restart");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, -1})
  void aStepOfTheClockNeitherExpiresAJobNorReordersTheJournal(int hours) {
    JobId job = cluster.submit(cores(1).limit(600));

    cluster.clock.step(Duration.ofHours(hours));
    cluster.advance(599);
    JobId later = cluster.submit(cores(1));
    cluster.check(job).runs();
    cluster.advance(1);

    cluster.check(job).ended(TIMEOUT);
    assertThat(later).isGreaterThan(job);
    assertThat(cluster.state().clockOffset()).isEqualTo(Duration.ofHours(hours));
    assertThat(
            LongStream.rangeClosed(1, cluster.log.lastSeq())
                .mapToObj(seq -> cluster.log.transaction(seq).time()))
        .isSorted();
  }

  @Test
  void idsIncreaseEvenIfTheClockWentBackInAnOutage() {
    cluster.advance(100);
    JobId before = cluster.submit(cores(1));

    cluster.clock.step(Duration.ofDays(-1));
    cluster.restart();

    assertThat(cluster.submit(cores(1))).isGreaterThan(before);
  }

  @Test
  void whatHappenedInAnOutageIsRecordedAsItWas() {
    JobId endedInTime = cluster.submit(cores(1).limit(60));
    JobId overran = cluster.submit(cores(1).limit(60));
    JobId simulated = cluster.submit(cores(1).limit(60).simulated(30));
    JobId simulatedOverran = cluster.submit(cores(1).limit(60).simulated(90));
    JobId stillGoing = cluster.submit(cores(1).simulated(200));

    cluster.executor.exit(endedInTime, 0);
    cluster.clock.advance(Duration.ofSeconds(100));
    cluster.restart();
    cluster.advance(99);

    cluster.check(endedInTime).ended(COMPLETED);
    cluster.check(overran).ended(TIMEOUT);
    cluster.check(simulated).ended(COMPLETED);
    cluster.check(simulatedOverran).ended(TIMEOUT);
    cluster.check(stillGoing).runs();
    cluster.advance(1);
    cluster.check(stillGoing).ended(COMPLETED);
  }

  @Test
  void afterARestartTheHighestPriorityStartsFirstHoweverLongTheQueue() {
    cluster.nodes(DRAIN, "all");
    for (int i = 0; i < 2 * Ledger.BATCH_EVENTS; i++) {
      cluster.submit(nodes(2));
    }
    JobId urgent = cluster.submit(nodes(2).urgency(20));

    cluster.restart(nodesOf(4, 4));

    cluster.check(urgent).runsOn("n[2-3]");
  }
}
