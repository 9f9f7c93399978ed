package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.statemachine.format.JobId;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(120)
class PowerLossIT {
  @RegisterExtension
  @Order(1)
  final RealBackend backend = new RealBackend();

  @RegisterExtension
  @Order(2)
  final SmallDisk disk = new SmallDisk(backend);

  private final CrashTestJobs jobs = new CrashTestJobs(backend);

  @Test
  void everyAcknowledgedJobSurvivesAPowerCutWithItsEnvironment() throws Exception {
    backend.start();
    jobs.startQueue(false);
    JobId first = backend.submit(TestJob.shell("[ $PATH = /usr/bin:/bin ] && echo >>first.starts"));
    List<Long> acknowledged = jobs.submitUntilKilled(500);

    disk.cutPower();
    backend.start();

    assertThat(jobs.listIds()).containsAll(acknowledged);
    jobs.startQueue(true);
    jobs.assertEnded(first, "first", 0);
  }

  @Test
  void theSamePowerCutLosesJobsIfSyncsDoNothing() throws Exception {
    Strace.assumeAvailable(backend);
    backend.start();
    jobs.startQueue(false);
    Strace.attach(backend, "retval=0");
    List<Long> acknowledged = jobs.submitUntilKilled(500);

    disk.cutPower();
    backend.start();

    assertThat(jobs.listIds()).hasSizeLessThan(acknowledged.size());
  }
}
