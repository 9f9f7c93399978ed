package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(120)
class RunIT {
  @RegisterExtension final RealBackend backend = new RealBackend();

  @Test
  void runShowsOutputAsItComesExitsWithTheJobsCodeAndCancelsOnCtrlC() throws Exception {
    backend.start();
    Launched ending =
        backend.daybook(
            "run",
            "sh",
            "-c",
            "echo early; until [ -e go ]; do sleep 0.02; done; echo late >&2; exit 5");
    Launched interrupted = backend.daybook("run", "sh", "-c", "echo $$; exec sleep 600");

    ending.awaitOutput("early");
    Files.createFile(backend.file("go"));
    assertThat(ending.exitCode()).isEqualTo(5);
    assertThat(ending.out()).isEqualTo("early\n");
    assertThat(ending.err()).contains("late\n");

    long task = Long.parseLong(interrupted.awaitOutput("\n").out().strip());
    interrupted.signal("INT");
    assertThat(interrupted.exitCode()).isEqualTo(128 + 15);
    assertThat(interrupted.err()).contains("interrupted");
    assertThat(ProcessHandle.of(task)).isEmpty();
    assertThat(backend.client().call("job-list.job-stats", null).path("canceled").asInt())
        .isEqualTo(1);
  }

  @Test
  void theEnvironmentReachesTheJobThroughASymlinkedLauncherButNeverTheJournal() throws Exception {
    Files.createSymbolicLink(backend.file("db"), RealBackend.LAUNCHER);
    backend.start();

    Launched run =
        backend.launch(
            "bash",
            "-c",
            """
            greet() { echo "hello $TOKEN"; }
            export -f greet
            TOKEN=hunter2-secret ./db run --job-name in-the-open bash -c greet
            """);

    assertThat(run.result()).isEqualTo("hello hunter2-secret\n");
    assertThat(backend.daybook("tail").result())
        .contains("in-the-open")
        .doesNotContain("hunter2", "TOKEN");
    assertThat(backend.launch("grep", "-rq", "in-the-open", "state/journal").exitCode()).isZero();
    assertThat(backend.launch("grep", "-rqE", "hunter2|TOKEN", "state/journal").exitCode())
        .isEqualTo(1);
  }
}
