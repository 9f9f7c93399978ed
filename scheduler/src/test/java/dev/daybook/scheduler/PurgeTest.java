package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.cores;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.command.Purge;
import dev.daybook.scheduler.command.PurgeOne;
import dev.daybook.scheduler.config.PurgeLimits;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PurgeTest {
  private final Cluster cluster = new Cluster(nodesOf(1, 16));

  @Test
  void theJobsThatEndedFirstArePurgedAndNeverComeBack() {
    JobId running = cluster.submit(cores(1));
    List<JobId> byEnd =
        new ArrayList<>(Stream.generate(() -> cluster.submit(cores(1))).limit(10).toList());
    Collections.shuffle(byEnd, new Random(1));
    for (JobId id : byEnd) {
      cluster.advance(1);
      cluster.exit(id, 0);
    }
    cluster.restart();

    PurgeLimits keepFive = new PurgeLimits(5, null);
    assertThat(cluster.run(new Purge(Cluster.OWNER, keepFive, 100, false))).isEqualTo(5);
    assertThat(inactive()).hasSize(10);
    assertThat(cluster.run(new Purge(Cluster.OWNER, keepFive, 100, true))).isEqualTo(5);
    assertThatThrownBy(() -> cluster.run(new PurgeOne(Cluster.OWNER, running, true)))
        .hasMessage("cannot purge active job");
    cluster.restart();

    assertThat(inactive()).containsExactlyInAnyOrderElementsOf(byEnd.subList(5, 10));
    cluster.check(running).runs();
  }

  @Test
  void jobsLeaveMemoryByCountAndByAge() {
    cluster.restart(
        "[job-manager]\ninactive-num-limit = 2\ninactive-age-limit = \"1h\"\n" + nodesOf(1, 16));
    List<JobId> jobs = Stream.generate(() -> cluster.submit(cores(1))).limit(3).toList();
    jobs.forEach(id -> cluster.exit(id, 0));
    cluster.advance(3599);
    assertThat(inactive()).isEqualTo(jobs.subList(1, 3));

    cluster.advance(2);

    assertThat(inactive()).isEmpty();
    assertThat(cluster.executor.forgotten()).isEqualTo(jobs);
  }

  @Test
  void aPurgedJobReleasesItsDependentsFirstAndItsIdIsNotUsedAgain() {
    cluster.restart("[job-manager]\ninactive-num-limit = 0\n" + nodesOf(1, 16));
    JobId first = cluster.submit(cores(1));
    JobId second = cluster.submit(cores(1).depends("afterok", first));
    cluster.exit(first, 0);
    cluster.exit(second, 0);
    cluster.clock.step(Duration.ofDays(-1));
    cluster.restart();

    assertThat(cluster.state().jobs()).isEmpty();
    assertThatThrownBy(() -> cluster.submit(cores(1).depends("afterok", first)))
        .hasMessageContaining("purged");
    assertThat(cluster.submit(cores(1))).isGreaterThan(second);
  }

  private List<JobId> inactive() {
    return cluster.state().jobs().stream()
        .filter(job -> job.state() == JobState.INACTIVE)
        .map(Job::id)
        .toList();
  }
}
