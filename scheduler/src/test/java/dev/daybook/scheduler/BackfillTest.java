package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.cores;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static dev.daybook.scheduler.fake.Spec.sharedNodes;
import static dev.daybook.scheduler.fake.Spec.slots;
import static dev.daybook.statemachine.event.ClusterEventType.DOWN;
import static dev.daybook.statemachine.event.ClusterEventType.QUEUE_START;
import static dev.daybook.statemachine.event.ClusterEventType.QUEUE_STOP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.Spec;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BackfillTest {
  private static Cluster cluster(String policy, int nodes, int cores) {
    return new Cluster(
        "[scheduler]\npolicy = \""
            + policy
            + "\"\n"
            + nodesOf(nodes, cores)
            + "memory = \"8G\"\ngpus = \"0\"\n");
  }

  @ParameterizedTest
  @CsvSource({"fcfs, false, false", "easy, true, true", "conservative, true, false"})
  void eachPolicyLetsThroughWhatItShould(
      String policy, boolean shortOneStarts, boolean longOneStarts) {
    Cluster cluster = cluster(policy, 5, 1);
    cluster.submit(nodes(3).limit(100).simulated(100));
    JobId first = cluster.submit(nodes(3).limit(100).simulated(100));
    cluster.submit(nodes(5).limit(100).simulated(100));
    JobId shortOne = cluster.submit(nodes(1).limit(100).simulated(100));
    JobId longOne = cluster.submit(nodes(1).limit(500).simulated(500));

    cluster.check(shortOne).isAt(shortOneStarts ? JobState.RUN : JobState.SCHED);
    cluster.check(longOne).isAt(longOneStarts ? JobState.RUN : JobState.SCHED);
    cluster.advance(100);
    cluster.check(first).startedAt(100);
  }

  @Test
  void anEstimateMovesOrClearsWhenItStopsBeingTrue() {
    Cluster cluster = cluster("easy", 2, 1);
    cluster.submit(nodes(1).limit(100));
    JobId a = cluster.submit(nodes(2).limit(100));
    JobId s = cluster.submit(nodes(1).limit(500));
    cluster.check(a).isExpectedAt(100);
    cluster.check(s).waits().hasNoEstimate();

    JobId b = cluster.submit(nodes(2).limit(100).urgency(20));
    cluster.check(b).isExpectedAt(100);
    cluster.check(a).hasNoEstimate();

    cluster.urgency(a, 1);
    cluster.urgency(b, 2);
    cluster.check(s).startedAt(0);
    cluster.check(b).isExpectedAt(500);
  }

  @Test
  void aNodeStuckInCleanupIsNotCountedOn() {
    Cluster cluster = cluster("easy", 3, 1);
    JobId stuck = cluster.submit(nodes(1));
    cluster.executor.ignoreSignals(stuck);
    cluster.cancel(stuck);
    cluster.submit(nodes(1).limit(100).simulated(100));
    JobId head = cluster.submit(nodes(2).limit(100));

    for (int i = 0; i < 10; i++) {
      cluster.check(cluster.submit(nodes(1).limit(500))).waits();
      cluster.advance(9);
    }
    cluster.check(head).isExpectedAt(100);
    cluster.advance(10);

    cluster.check(head).startedAt(100);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fcfs", "easy", "conservative"})
  void aJobThatWaitsOnDownNodesBlocksNobody(String policy) {
    Cluster cluster = cluster(policy, 3, 1);
    cluster.nodes(DOWN, "2");
    JobId wide = cluster.submit(nodes(3).limit(100));

    cluster.check(cluster.submit(nodes(1))).runs();
    cluster.check(wide).waits().hasNoEstimate();
  }

  @Test
  void memoryAndGpusArePlannedLikeCores() {
    Cluster cluster = cluster("easy", 1, 8);
    cluster.submit(cores(1).gigabytes(4).limit(100));
    JobId head = cluster.submit(cores(1).gigabytes(7).gpus(1).limit(100));

    cluster.check(head).isExpectedAt(100);
    cluster.check(cluster.submit(cores(1).gigabytes(2).limit(200))).waits();
    cluster.check(cluster.submit(cores(1).gpus(1).limit(200))).waits();
    cluster.check(cluster.submit(cores(1).gigabytes(1).limit(200))).runs();
    cluster.check(cluster.submit(cores(1).gigabytes(2).gpus(1).limit(100))).runs();
  }

  @Test
  void jobsWithoutLimitsCannotStarveALargerOne() {
    Cluster cluster = cluster("easy", 2, 4);
    List<JobId> small = Stream.generate(() -> cluster.submit(cores(1))).limit(8).toList();
    JobId large = cluster.submit(slots(1, 3));
    JobId later = cluster.submit(cores(1));

    cluster.exit(small.get(0), 0);
    cluster.exit(small.get(1), 0);
    cluster.check(later).waits();
    cluster.check(large).hasNoEstimate();
    cluster.exit(small.get(2), 0);

    cluster.check(large).runs();
  }

  @Test
  void passesThatChangeNothingJournalNothing() {
    Cluster cluster = cluster("conservative", 2, 1);
    cluster.submit(nodes(2).limit(1000));
    IntStream.range(0, 50).forEach(i -> cluster.submit(nodes(1 + i % 2).limit(10 + i)));
    long before = cluster.log.entries().count();

    for (int i = 0; i < 100; i++) {
      cluster.advance(1);
      cluster.queues(QUEUE_START);
    }

    assertThat(cluster.log.entries().count()).isEqualTo(before + 100);
  }

  @Test
  void stoppingAQueueClearsItsEstimates() {
    Cluster cluster = cluster("easy", 1, 1);
    cluster.submit(nodes(1).limit(100));
    JobId job = cluster.submit(nodes(1));
    cluster.restart();
    cluster.check(job).isExpectedAt(100);

    cluster.queues(QUEUE_STOP);

    cluster.check(job).hasNoEstimate();
  }

  /** Jobs arrive in order and end at or before their limits, so nothing else could move a start. */
  @ParameterizedTest
  @ValueSource(strings = {"easy", "conservative"})
  void backfillNeverDelaysAJobThatHasAnEstimate(String policy) {
    int backfilled = 0;
    for (long seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      Cluster cluster = cluster(policy, 6, 4);
      for (int i = 0; i < 60; i++) {
        Spec spec =
            random.nextBoolean()
                ? slots(random.nextInt(1, 7), random.nextInt(1, 3)).gigabytes(random.nextInt(1, 4))
                : random.nextBoolean()
                    ? nodes(random.nextInt(1, 6))
                    : sharedNodes(random.nextInt(1, 5), 2).gpus(1);
        int limit = random.nextInt(10, 200);
        cluster.submit(
            (random.nextInt(4) == 0 ? spec.requires("-rank:0") : spec)
                .limit(limit)
                .simulated(random.nextInt(1, limit + 1)));
        cluster.advance(random.nextInt(20));
      }
      cluster.advance(60 * 200);

      Map<JobId, Timestamp> promised = new HashMap<>();
      cluster
          .log
          .entries()
          .forEach(
              entry -> {
                if (entry instanceof Entry.OfJob ofJob
                    && ofJob.event() instanceof JobEvent.Estimate estimate) {
                  promised.merge(ofJob.id(), estimate.start(), Timestamp::min);
                }
              });
      assertThat(promised).isNotEmpty();
      Timestamp latest = Timestamp.EPOCH;
      for (Job job : cluster.state().jobs()) {
        Timestamp start = job.entered(JobState.RUN);
        assertThat(start)
            .as("seed %d, job %s", seed, job)
            .isLessThanOrEqualTo(promised.getOrDefault(job.id(), Timestamp.NEVER));
        backfilled += start.isBefore(latest) ? 1 : 0;
        latest = Timestamp.max(latest, start);
      }
    }
    assertThat(backfilled).isGreaterThan(500);
  }
}
