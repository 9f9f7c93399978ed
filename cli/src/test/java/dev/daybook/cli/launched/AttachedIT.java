package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

/** Starts real Flux instances with the shipped modprobe tasks, and runs scripts in them. */
@EnabledIf(value = "isFluxOnPath", disabledReason = "flux is not on PATH")
class AttachedIT {
  private static final Path SCRIPTS = Path.of("src/test/resources/attached").toAbsolutePath();

  private @TempDir Path dir;

  static boolean isFluxOnPath() {
    return Programs.isOnPath("flux");
  }

  @Test
  void aClusterOfFourBrokers() throws Exception {
    assertSucceeds(flux("cluster.sh", "-s4", "--test-exit-mode=leader"));
  }

  @Test
  void anAcknowledgedJobOutlivesTheBrokerThatLostIt() throws Exception {
    Launched first = flux("before-crash.sh");
    first.exitCode();
    assertThat(dir.resolve("daemon.pid")).as(first.err()).exists();
    ProcessHandle.of(Long.parseLong(Files.readString(dir.resolve("daemon.pid")).strip()))
        .ifPresent(daemon -> RealBackend.eventually().until(() -> !daemon.isAlive()));

    assertSucceeds(flux("after-crash.sh"));
  }

  @Test
  void everydayCommandsAndUsageWorkUnderFluxsJobShell() throws Exception {
    assertSucceeds(flux("everyday.sh", "-s2"));
  }

  @Test
  void aPendingJobOutlivesAShutdown() throws Exception {
    assertSucceeds(flux("before-shutdown.sh", "-s4"));
    assertSucceeds(flux("after-shutdown.sh", "-s4"));
  }

  private void assertSucceeds(Launched instance) throws Exception {
    boolean ended = instance.process().waitFor(10, TimeUnit.MINUTES);
    instance.process().destroy();
    assertThat(ended && instance.exitCode() == 0)
        .as("%s%s%s", instance.out(), instance.err(), Files.readString(dir.resolve("daybook.log")))
        .isTrue();
  }

  private Launched flux(String script, String... options) throws IOException {
    List<String> command = new ArrayList<>(List.of("flux", "start", "-Sstatedir=" + dir));
    command.addAll(List.of(options));
    command.addAll(List.of("bash", SCRIPTS.resolve(script).toString()));
    Path out = dir.resolve(script + ".out");
    Path err = dir.resolve(script + ".err");
    ProcessBuilder flux =
        new ProcessBuilder(command)
            .directory(dir.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    flux.environment()
        .put("FLUX_MODPROBE_PATH_APPEND", RealBackend.CHECKOUT.resolve("etc/modprobe").toString());
    flux.environment().put("DAYBOOK_CONFIG", SCRIPTS.resolve("site.toml").toString());
    flux.environment().merge("PATH", ":" + RealBackend.LAUNCHER.getParent(), String::concat);
    Process process = flux.start();
    process.getOutputStream().close();
    return new Launched(process, out, err);
  }
}
