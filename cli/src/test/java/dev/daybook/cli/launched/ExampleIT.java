package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExampleIT {
  @RegisterExtension final RealBackend sandbox = new RealBackend();

  @Test
  void crashAndReplayFinishesItsWorkflowShowsTheQueueBeforeTheCrashAndCleansUp() throws Exception {
    Path scratch = Files.createDirectory(sandbox.file("tmp"));
    String script = RealBackend.CHECKOUT.resolve("examples/crash-and-replay.sh").toString();

    String[] output =
        sandbox
            .launch("env", "TMPDIR=" + scratch, script)
            .result()
            .split("== Start it again|== Replay");

    assertThat(output).hasSize(3);
    assertThat(output[1]).contains("The sum is 5050.").containsPattern("(?i)report .*completed");
    assertThat(output[2])
        .containsPattern("(?i)prepare .*completed")
        .containsPattern("(?i)solve .*run")
        .containsPattern("(?i)report .*depend")
        .containsPattern("(?i)wide .*failed")
        .containsPattern("shrunk .*node3");
    assertThat(scratch).isEmptyDirectory();
    assertThat(sandbox.processes()).isEmpty();
  }
}
