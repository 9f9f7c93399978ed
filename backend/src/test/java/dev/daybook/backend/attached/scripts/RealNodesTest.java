package dev.daybook.backend.attached.scripts;

import static dev.daybook.backend.attached.scripts.SampleJobs.soon;
import static dev.daybook.scheduler.port.SiteScript.PROLOG;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.attached.broker.BrokerLink;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.scheduler.execution.ScriptFailure;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

/** Four real brokers on this host. Flux's own job manager runs the jobs. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@EnabledIf(value = "isFluxOnPath", disabledReason = "flux is not on PATH")
class RealNodesTest {
  private final Queue<Report> reports = new ConcurrentLinkedQueue<>();
  private Path dir;
  private @Nullable Process instance;
  private String uri;
  private BrokerLink link;
  private NodeSignals signals;

  static boolean isFluxOnPath() {
    return Arrays.stream(System.getenv("PATH").split(":", -1))
        .anyMatch(bin -> Files.isExecutable(Path.of(bin, "flux")));
  }

  @BeforeAll
  void startFlux(@TempDir Path temporary) throws IOException {
    dir = temporary;
    instance =
        new ProcessBuilder(
                "flux",
                "start",
                "-s4",
                "--test-exit-mode=leader",
                "sh",
                "-c",
                "echo $FLUX_URI; exec cat")
            .redirectError(dir.resolve("flux.log").toFile())
            .start();
    uri = requireNonNull(instance.inputReader().readLine());
    link = connect();
    signals = new NodeSignals(link, Optional::empty, reports::add);
  }

  @AfterAll
  void stopFlux() throws IOException {
    if (instance != null) {
      signals.close();
      link.close();
      instance.getOutputStream().close();
      instance.onExit().join();
    }
  }

  @Test
  void aJobIsStoppedOnEveryNodeAndItsNeighbourIsNot() throws IOException {
    Job neighbour = submit("neighbour", "echo $$ >>$0; exec sleep 60");
    // Rank 3 ends at once, and the others keep a child outside their process groups.
    Job job =
        submit(
            "pids",
            "[ $FLUX_TASK_RANK = 3 ] && exit; setsid sleep 60 & printf '%s\\n' $$ $! >>$0; wait");
    List<Long> others = pids("neighbour", 4);
    List<Long> pids = pids("pids", 6);

    suspend(job);
    assertThat(pids).map(SampleJobs::state).containsOnly("T");
    assertThat(others).map(SampleJobs::state).doesNotContain("T");
    signals.resume(SampleJobs.resumed(job));
    soon().untilAsserted(() -> assertThat(pids).map(SampleJobs::state).containsOnly("S"));
    suspend(job);
    signals.terminate(SampleJobs.suspended(job));

    soon().untilAsserted(() -> assertThat(pids).map(SampleJobs::state).containsOnly("gone"));
    signals.signal(neighbour, 15);
    assertThat(flux("job", "wait-event", neighbour.id().decimal(), "finish"))
        .contains("status=" + (143 << 8));
  }

  @Test
  void aJobThatIsStillStartingIsStoppedAndCanBeKilled() throws IOException {
    Job job = submit("unused", "exec sleep 60");

    suspend(job);
    signals.terminate(SampleJobs.suspended(job));

    assertThat(flux("job", "wait-event", job.id().decimal(), "finish"))
        .contains("status=" + (137 << 8));
  }

  @Test
  void aJobHasNoTimeLimitWhileItIsSuspended() throws IOException {
    Job job = submit("limited", "echo $$ >>$0; exec sleep 60");
    pids("limited", 4);
    assertThat(timerOf(job)).isPositive();
    suspend(job);
    assertThat(timerOf(job)).isZero();
    signals.resume(SampleJobs.resumed(job));
    signals.expire(SampleJobs.expiring(SampleJobs.resumed(job), System.currentTimeMillis() / 1e3));

    assertThat(flux("job", "wait-event", job.id().decimal(), "exception")).contains("timeout");
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aPrologOutlivesTheConnectionAndNamesTheRanksThatFailedOrWereLost() throws IOException {
    DispatchConfig config =
        SampleJobs.prolog(
            "per-rank = true",
            "sh",
            "-c",
            "r=${FLUX_URI##*-}; echo $$ >>$0/prolog; until [ -e $0/go ]; do sleep 0.05; done; exit $((r == 1))",
            dir.toString());
    Job job = SampleJobs.running(99, 4);
    try (BrokerLink first = connect();
        NodeScripts scripts = new NodeScripts(first, () -> config, reports::add)) {
      scripts.runScript(job, PROLOG);
      pids("prolog", 4);
    }
    try (NodeScripts scripts = new NodeScripts(link, () -> config, reports::add)) {
      scripts.runScript(job, PROLOG);
      flux("overlay", "disconnect", "3");
      Files.createFile(dir.resolve("go"));

      assertThat(((Report.ScriptEnded) report()).failures())
          .containsExactly(
              new ScriptFailure(IdSet.of(1), 1 << 8, "", ScriptFailure.Ending.BY_ITSELF));
    }
    assertThat(dir.resolve("prolog")).content().hasLineCount(4);
  }

  @Test
  void aScriptHasItsBrokersEnvironmentAndItsOutputIsInFluxsLogOnce() {
    DispatchConfig config =
        SampleJobs.prolog("", "sh", "-c", "echo on rank $(flux getattr rank) of $((2 * 2))");
    try (NodeScripts scripts = new NodeScripts(link, () -> config, reports::add)) {
      scripts.runScript(SampleJobs.running(98, 1), PROLOG);
      assertThat(((Report.ScriptEnded) report()).waitStatus()).isZero();
    }
    soon().untilAsserted(() -> assertThat(flux("dmesg")).containsOnlyOnce("on rank 0 of 4"));
  }

  private BrokerLink connect() throws IOException {
    StateDirectory state = new StateDirectory(Files.createTempDirectory(dir, "state"));
    return BrokerLink.open(state, Path.of(uri.substring("local://".length())));
  }

  /** One task on each node, with the file that it may write as $0. */
  private Job submit(String file, String script) throws IOException {
    String id =
        flux("submit", "-N4", "-n4", "-t5m", "sh", "-c", script, dir.resolve(file).toString());
    return SampleJobs.running(JobId.parse(id).value(), 4);
  }

  private void suspend(Job job) {
    signals.suspend(SampleJobs.askedToSuspend(job));
    assertThat(report()).isEqualTo(new Report.Suspended(job.id(), SampleJobs.ACT_AT, ""));
  }

  private double timerOf(Job job) {
    JsonNode jobs = link.call("job-exec.stats-get", null).join().path("jobs");
    return (jobs.has(job.id().f58Plain())
            ? jobs.path(job.id().f58Plain())
            : jobs.path(job.id().toString()))
        .required("expiration")
        .asDouble();
  }

  private Report report() {
    return soon().until(reports::poll, Objects::nonNull);
  }

  private List<Long> pids(String file, int count) {
    return soon()
        .ignoreExceptions()
        .until(
            () -> Files.readAllLines(dir.resolve(file)).stream().map(Long::valueOf).toList(),
            pids -> pids.size() == count);
  }

  private String flux(String... arguments) throws IOException {
    ProcessBuilder command = new ProcessBuilder("timeout", "30", "flux");
    command.command().addAll(List.of(arguments));
    command.environment().put("FLUX_URI", uri);
    command.environment().put("FLUX_F58_FORCE_ASCII", "1");
    Process process = command.redirectErrorStream(true).start();
    String output = process.inputReader().lines().collect(Collectors.joining("\n"));
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
    return output;
  }
}
