package dev.daybook.cli.launched;

import static dev.daybook.cli.launched.RealBackend.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.daybook.protocol.Errno;
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.JobId;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class FullDiskIT {
  private static final String ONE_CORE =
      """
      [[resource.config]]
      hosts = "node0"
      cores = "0"
      """;

  @RegisterExtension
  @Order(1)
  final RealBackend backend = new RealBackend(ONE_CORE);

  @RegisterExtension
  @Order(2)
  final SmallDisk disk = new SmallDisk(backend);

  private final CrashTestJobs jobs = new CrashTestJobs(backend);

  @ParameterizedTest(name = "killed while full: {0}")
  @ValueSource(booleans = {false, true})
  void aFullDiskRefusesSubmissionsRecordsAJobsEndAndRecoversAlone(boolean killed) throws Exception {
    backend.start();
    JobId running = jobs.running("running", TestJob.gated("running", 7));
    JobId next = backend.submit(TestJob.shell("echo >>next.starts"));
    List<Long> acknowledged = new ArrayList<>(List.of(running.value(), next.value()));

    disk.fill();
    submitUntilRefused(acknowledged);
    if (killed) {
      backend.kill();
      backend.start();
      submitUntilRefused(acknowledged);
    }
    assertThat(backend.daybook("status").result()).contains("degraded", "No space left on device");

    Files.createFile(backend.file("running.go"));
    jobs.assertEnded(running, "running", 7);
    assertThat(backend.job(next).has("t_run")).isFalse();

    disk.free();
    jobs.assertEnded(next, "next", 0);
    eventually().until(() -> backend.status().path("health").asText().equals("ready"));
    acknowledged.add(backend.submit(TestJob.shell("true")).value());
    assertThat(jobs.listIds()).containsExactlyInAnyOrderElementsOf(acknowledged);
  }

  /** The journal first uses up the mebibyte that it has beyond its reserve. */
  private void submitUntilRefused(List<Long> acknowledged) {
    TestJob large = TestJob.shell("#".repeat(100_000));
    assertThatExceptionOfType(RefusedException.class)
        .isThrownBy(
            () -> {
              for (int i = 0; i < 20; i++) {
                acknowledged.add(backend.submit(large).value());
              }
            })
        .withMessageContaining("no space left")
        .matches(refusal -> refusal.errnum() == Errno.ENOSPC);
  }
}
