package dev.daybook.cli.launched;

import static dev.daybook.cli.launched.RealBackend.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.protocol.ConnectionException;
import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(120)
class SyncIT {
  private static final Map<String, String> STEP_BY_CALL =
      Map.of(
          ".*pwrite64\\(\\d+<.*\\.blobs>.*", "write blob",
          ".*fdatasync\\(\\d+<.*\\.blobs>.*", "sync blob",
          ".*(fdatasync\\(\\d+<.*\\.cq4>|msync\\(.*MS_SYNC).*", "sync segment",
          ".*pwrite64\\(\\d+<.*/watermark>.*", "write watermark",
          ".*\\(\\d+<socket:.*job-ingest\\.submit.*", "reply");

  @RegisterExtension final RealBackend backend = new RealBackend();
  private final CrashTestJobs jobs = new CrashTestJobs(backend);

  @BeforeEach
  void start() throws Exception {
    Strace.assumeAvailable(backend);
    backend.start();
  }

  @Test
  void theBlobAndThenTheSegmentAreSyncedBeforeTheReplyIsWritten() throws IOException {
    jobs.startQueue(false);
    // Slow syncs give a reply that does not wait for them every chance to come first.
    Strace strace = Strace.attach(backend, "delay_enter=300ms");

    backend.submit(TestJob.shell("true"));

    eventually().until(() -> steps(strace).contains("reply"));
    assertThat(steps(strace))
        .startsWith("write blob", "sync blob", "sync segment", "write watermark", "reply");
  }

  @Test
  void aFailedSyncHaltsTheBackendWithNothingAcknowledgedOrStarted() throws Exception {
    JobId earlier = backend.submit(TestJob.shell("echo >>earlier.starts"));
    backend.eventlogUntilInactive(earlier);
    // Only the first fails, as on Linux, where a retry succeeds with the data lost.
    Strace.attach(backend, "error=EIO:when=1");

    assertThatThrownBy(() -> backend.submit(TestJob.shell("echo >>unsynced.starts")))
        .isInstanceOf(ConnectionException.class);

    assertThat(backend.daemon().exitCode()).isEqualTo(1);
    assertThat(backend.daemon().err()).contains("can take no more records", "Input/output error");
    eventually().until(() -> backend.processes().isEmpty());
    assertThat(Files.exists(backend.file("unsynced.starts"))).isFalse();
    backend.start();
    jobs.assertEnded(earlier, "earlier", 0);
  }

  private static List<String> steps(Strace strace) throws IOException {
    return strace.calls().stream()
        .flatMap(call -> STEP_BY_CALL.keySet().stream().filter(call::matches))
        .map(STEP_BY_CALL::get)
        .toList();
  }
}
