package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.cores;
import static dev.daybook.statemachine.job.JobResult.COMPLETED;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.format.JobId;
import org.junit.jupiter.api.Test;

class FullDiskTest {
  private final Cluster cluster = new Cluster(nodesOf(1, 1));

  @Test
  void aFullDiskRefusesSubmissionsAndStartsNothingButRecordsEnds() {
    JobId running = cluster.submit(cores(1));
    JobId next = cluster.submit(cores(1));
    cluster.log.setRoom(Log.Room.RESERVE);

    assertThatThrownBy(() -> cluster.submit(cores(1))).hasMessageContaining("no space left");
    cluster.restart();
    cluster.exit(running, 0);
    cluster.check(running).ended(COMPLETED);
    cluster.check(next).waits();

    cluster.log.setRoom(Log.Room.PLENTY);
    cluster.settle();
    cluster.check(next).runs();
  }

  @Test
  void withNoRoomAtAllAJobsEndWaitsUntilThereIs() {
    JobId job = cluster.submit(cores(1));
    cluster.log.setRoom(Log.Room.NONE);

    cluster.exit(job, 0);
    assertThatThrownBy(() -> cluster.cancel(job)).hasMessageContaining("no space left");
    cluster.check(job).runs();

    cluster.log.setRoom(Log.Room.PLENTY);
    cluster.settle();
    cluster.check(job).ended(COMPLETED);
  }
}
