package dev.daybook.backend.attached.resources;

import static dev.daybook.scheduler.fake.Spec.nodes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.JobState;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Four real brokers on this host, with Flux's job manager and scheduler taken out. */
class RealResourcesTest {
  private static final String MAKE_WAY =
      "for m in job-exec job-list job-ingest job-manager; do flux module remove -f $m; done;"
          + " echo $FLUX_URI; cat";

  private @TempDir Path root;
  private String uri = "";

  @Test
  void theNodesFollowARealInstance() throws Exception {
    assumeTrue(
        Arrays.stream(System.getenv().getOrDefault("PATH", "").split(":"))
            .anyMatch(directory -> Files.isExecutable(Path.of(directory, "flux"))),
        "flux is not on PATH");
    ProcessBuilder start =
        new ProcessBuilder(
                "flux",
                "start",
                "-s4",
                "--test-exit-mode=leader",
                "-Stbon.topo=kary:0",
                "sh",
                "-c",
                MAKE_WAY)
            .redirectError(root.resolve("log").toFile());
    start.environment().put("FLUX_SCHED_MODULE", "none");
    Process instance = start.start();
    try {
      uri = instance.inputReader().readLine();
      drainShrinkAndRestart(Path.of(uri.substring("local://".length())));
    } finally {
      instance.getOutputStream().close();
      if (!instance.waitFor(30, TimeUnit.SECONDS)) {
        instance.descendants().forEach(ProcessHandle::destroyForcibly);
        instance.destroyForcibly();
      }
    }
  }

  private void drainShrinkAndRestart(Path broker) throws Exception {
    flux("resource drain 1 fan");
    try (AttachedEngine scheduler = new AttachedEngine(root.resolve("state"), broker, "")) {
      scheduler.awaitNodes("up, drained fan, up, up");
      scheduler.call("resource.undrain", Json.object().put("targets", "1"));
      JobId running =
          scheduler.awaitJob(scheduler.submit(nodes(2).simulated(600)), JobState.RUN).id();
      JobId pending = scheduler.submit(nodes(4));
      scheduler.call("resource.drain", Json.object().put("targets", "0").put("reason", "disk"));
      assertThat(scheduler.nodes()).isEqualTo("drained disk, up, up, up");
      assertThat(flux("resource list -s allocated -no {ranks}")).isEqualTo("0-1");

      flux("overlay disconnect 3");
      assertThat(scheduler.awaitJob(pending, JobState.INACTIVE).worstException().note())
          .contains("removed by shrink");
      assertThat(scheduler.job(running).state()).isEqualTo(JobState.RUN);
    }
    flux("resource undrain 0");
    try (AttachedEngine scheduler = new AttachedEngine(root.resolve("state"), broker, null)) {
      assertThat(scheduler.nodes()).isEqualTo("up, up, up, shrunk");
    }
  }

  private String flux(String arguments) throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(("flux " + arguments).split(" ")).redirectErrorStream(true);
    builder.environment().put("FLUX_URI", uri);
    Process command = builder.start();
    String said =
        new String(command.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
    assertThat(command.waitFor()).as(said).isZero();
    return said;
  }
}
