package dev.daybook.cli.launched;

import static dev.daybook.cli.launched.RealBackend.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(240)
class SchedulingIT {
  private static final String CONFIG =
      """
      [[resource.config]]
      hosts = "localhost"
      cores = "0-1"
      system-cores = "0"

      [policy.jobspec.defaults.system]
      queue = "batch"

      [queues.batch]
      policy.access.allow-user = ["%s", "%d"]  # A user with no account goes by number.

      [queues.debug]
      """;

  @RegisterExtension
  final RealBackend backend =
      new RealBackend(CONFIG.formatted(System.getProperty("user.name"), ThisUser.ID));

  @Test
  void tasksArePinnedAndAJobWaitsOutAReservationThatSurvivesARestart() throws Exception {
    IdSet allowed = cpusOf(Path.of("/proc/self"));
    assumeTrue(allowed.size() >= 2, "pinning needs two CPUs to tell apart");
    int[] cpus = allowed.stream().toArray();
    backend.start("--pin");

    assertEveryThreadIsOn(IdSet.of(cpus[0]));
    String show = "grep Cpus_allowed_list /proc/self/status";
    Launched pinned = daybook("run " + show);
    Launched free = daybook("run --setattr shell.options.cpu-affinity=off " + show);
    assertThat(pinned.result()).isEqualTo("Cpus_allowed_list:\t" + cpus[1] + "\n");
    assertThat(free.result()).isEqualTo("Cpus_allowed_list:\t" + allowed + "\n");
    JsonNode forFlux = backend.client().call("resource.sched-status", null);
    assertThat(forFlux.at("/all/execution/R_lite/0/children/core").asText()).isEqualTo("1");

    JobId running = backend.submit(TestJob.gated("running", 0).limitedTo(3600));
    eventually().until(() -> Files.exists(backend.file("running.starts")));
    daybook("update last -t +1h").result();
    JsonNode extended = backend.job(running);
    assertThat(extended.path("expiration").asDouble() - extended.path("t_run").asDouble())
        .isCloseTo(7200, within(5.0));

    Launched add = daybook("reservation add bios localhost --start +1h --duration 2h -m firmware");
    assertThat(add.result()).isEqualTo("bios\n");
    assertThat(add.err()).contains("may run into").contains(running.f58Plain().substring(1));
    JobId waiting = backend.submit(TestJob.shell("true").limitedTo(7200));
    Files.createFile(backend.file("running.go"));
    backend.eventlogUntilInactive(running);

    backend.kill();
    backend.start();
    List<JsonNode> windows = daybook("reservation list --json").jsonLines();
    assertThat(windows).hasSize(1);
    JsonNode window = windows.get(0);
    assertThat(window.path("reason").asText()).isEqualTo("firmware");
    double end = window.path("end").asDouble();
    assertThat(end - window.path("start").asDouble()).isCloseTo(7200, within(0.001));
    assertThat(backend.job(waiting).at("/annotations/sched/t_estimate").asDouble())
        .isCloseTo(end, within(1.0));
    assertThat(daybook("jobs").result()).contains("eta 2h5");

    daybook("update last duration=10m queue=debug").result();
    backend.eventlogUntilInactive(waiting);
    assertThat(backend.job(waiting).path("queue").asText()).isEqualTo("debug");
    assertThat(backend.job(waiting).path("success").asBoolean()).isTrue();

    daybook("reservation delete bios").result();
    assertThat(backend.client().call("daybook.reservation-list", null).required("reservations"))
        .isEmpty();

    daybook("resource drain 0").result();
    assertThat(daybook("resource list").result())
        .containsPattern("FREE/CORES +SYSTEM-CORES.*\ndrained +1 +0/1 +1 ");
  }

  private Launched daybook(String line) throws IOException {
    return backend.daybook(line.split(" ", -1));
  }

  private void assertEveryThreadIsOn(IdSet cpus) {
    Path threads = Path.of("/proc/" + backend.process().pid() + "/task");
    eventually()
        .ignoreException(NoSuchFileException.class)
        .untilAsserted(
            () -> {
              try (Stream<Path> each = Files.list(threads)) {
                for (Path thread : each.toList()) {
                  assertThat(cpusOf(thread)).isEqualTo(cpus);
                }
              }
            });
  }

  private static IdSet cpusOf(Path process) throws IOException {
    String status = Files.readString(process.resolve("status"));
    return IdSet.parse(status.replaceAll("(?s).*Cpus_allowed_list:\\s*(\\S+).*", "$1"));
  }
}
