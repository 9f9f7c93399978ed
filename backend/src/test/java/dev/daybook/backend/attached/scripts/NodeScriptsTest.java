package dev.daybook.backend.attached.scripts;

import static dev.daybook.backend.attached.scripts.SampleJobs.soon;
import static dev.daybook.scheduler.port.SiteScript.PROLOG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.protocol.Message;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.scheduler.execution.ScriptFailure;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeScriptsTest {
  private static final String PER_RANK = "per-rank = true\n";

  @TempDir Path dir;
  private final Queue<Report> reports = new ConcurrentLinkedQueue<>();
  private final Job job =
      SampleJobs.after(SampleJobs.running(1234, 3), new JobEvent.PrologStart("p"));
  private FakeNodes nodes;
  private NodeScripts scripts;

  @BeforeEach
  void connect() throws IOException {
    nodes = new FakeNodes(dir);
    scripts = new NodeScripts(nodes.link, Cluster.config("")::dispatch, reports::add);
  }

  @AfterEach
  void disconnect() throws IOException {
    scripts.close();
    nodes.close();
  }

  @Test
  void byDefaultItRunsOnceOnRankZeroAndStandsForAllTheNodes() throws IOException {
    run(
        "",
        "echo $rank $FLUX_JOB_RANKS $FLUX_JOB_NODELIST $FLUX_JOB_NNODES $OF_THE_BROKER >>$d/log; exit 3");

    assertThat(report()).isEqualTo(new Report.ScriptEnded(job.id(), PROLOG, 3 << 8, ""));
    assertThat(lines("log")).containsExactly("0 0-2 n[0-2] 3 rank 0");
  }

  @Test
  void aLostRankHasNotFailed() {
    nodes.lost.add(2);
    run(PER_RANK, "exit $((rank * 7))");

    assertThat(report().failures())
        .containsExactly(
            new ScriptFailure(IdSet.of(1), 7 << 8, "", ScriptFailure.Ending.BY_ITSELF));
  }

  @Test
  void laterDaemonsFollowTheFirstRunWhetherItIsGoingOrOver() throws IOException {
    String script =
        "echo $rank >>$d/log; until [ -e $d/go ]; do sleep 0.02; done; exit $((rank == 1))";
    run(PER_RANK, script);
    awaitLines("log", 3);
    run(PER_RANK, script);
    soon().until(() -> nodes.requests("rexec.wait").size() == 6);
    Files.createFile(dir.resolve("go"));
    Report.ScriptEnded first = report();
    assertThat(first.failures())
        .containsExactly(
            new ScriptFailure(IdSet.of(1), 1 << 8, "", ScriptFailure.Ending.BY_ITSELF));

    run(PER_RANK, script);
    assertThat(report()).isEqualTo(first);
    restart(Cluster.config("").dispatch());
    assertThat(report()).as("even once it is out of the configuration").isEqualTo(first);
    assertThat(lines("log")).hasSize(3);
  }

  @Test
  void aScriptWhoseSupervisorDiedIsNotRunAgain() throws IOException {
    String script = "echo $$ >>$d/log; exec sleep 30";
    run("", script);
    awaitLines("log", 1);
    nodes.killSupervisors();
    assertThat(report().waitStatus()).isNotZero();

    run("", script);

    assertThat(report().note()).isEqualTo("its status was lost");
    assertThat(lines("log")).hasSize(1);
    ProcessHandle.of(Long.parseLong(lines("log").get(0))).ifPresent(ProcessHandle::destroy);
  }

  @Test
  void aKillFailsOnlyTheRanksThatWereStillAtIt() throws IOException {
    run(PER_RANK, "[ $rank = 0 ] && exit; trap 'exit 0' TERM; sleep 30 & echo $! >>$d/log; wait");
    awaitLines("log", 2);
    soon()
        .until(
            () ->
                Files.exists(
                    dir.resolve("local-0.daybook/" + job.id().f58Plain() + ".prolog.status")));

    scripts.killScript(job, PROLOG);

    assertThat(report().failures())
        .containsExactly(
            new ScriptFailure(
                IdSet.of(1, 2), 1 << 8, "it was terminated", ScriptFailure.Ending.TERMINATED));
  }

  @Test
  void oneThatIgnoresTermIsKilled() throws IOException {
    run("kill-timeout = 0.05", "trap '' TERM; echo $$ >>$d/log; exec sleep 60");
    awaitLines("log", 1);

    scripts.killScript(job, PROLOG);

    assertThat(report().note()).startsWith("it did not end within");
    soon().until(() -> SampleJobs.state(Long.parseLong(lines("log").get(0))).equals("gone"));
  }

  @Test
  void losingOurOwnConnectionBlamesNoNode() throws IOException {
    nodes.broker.on("rexec.exec", request -> {});
    run(PER_RANK, "true");
    soon().until(() -> nodes.requests("rexec.exec").size() == 3);
    nodes.broker.hangUp();
    nodes.link.lost().handle((result, failure) -> true).join();

    Awaitility.await().during(Duration.ofMillis(100)).until(reports::isEmpty);
  }

  @Test
  void whatItLeavesRunningGoesOnAndItsRecordIsForgotten() throws IOException {
    run("", "sleep 30 & echo $! >$d/log");
    assertThat(report().waitStatus()).isZero();
    long leftOver = Long.parseLong(lines("log").get(0));
    assertThat(ProcessHandle.of(leftOver).orElseThrow().destroy()).isTrue();
    Path records = dir.resolve("local-0.daybook");
    assertThat(records).isNotEmptyDirectory();

    scripts.forgetScript(job, PROLOG);

    soon().untilAsserted(() -> assertThat(records).isEmptyDirectory());
  }

  @Test
  void tenThousandNodesAreStartedAWindowAtATimeAndAllRunAtOnce() {
    Queue<Message> starts = new ConcurrentLinkedQueue<>();
    nodes.broker.on("rexec.exec", starts::add);
    nodes.broker.on("rexec.wait", request -> {});
    scripts.close();
    scripts = new NodeScripts(nodes.link, () -> SampleJobs.prolog(PER_RANK, "p"), reports::add);
    scripts.runScript(SampleJobs.running(1, 10_000), PROLOG);
    soon().until(() -> starts.size() >= Rexec.WINDOW);
    nodes.link.call("event.publish", null).join();
    assertThat(starts.size()).isLessThan(10_000);

    nodes.broker.answer("rexec.exec", body -> null);
    nodes.link.call("event.publish", null).join();
    starts.forEach(request -> nodes.broker.send(request.response(null)));
    soon().until(() -> nodes.requests("rexec.wait").size() == 10_000);
    for (Message wait : nodes.requests("rexec.wait")) {
      nodes.broker.send(
          wait.response(Json.object().put("status", wait.nodeid() < 9_990 ? 0 : 512)));
    }

    assertThat(report().failures())
        .containsExactly(
            new ScriptFailure(IdSet.range(9_990, 9_999), 512, "", ScriptFailure.Ending.BY_ITSELF));
  }

  @Test
  void itsOutputGoesToFluxsLogApartFromWhatTheSiteIgnores() {
    run(
        "[job-manager.perilog]\nlog-ignore = ['^noise[[:digit:]]']\n",
        "echo noise1; echo news; printf 'no \\033disk' >&2; exit 2");

    assertThat(report().waitStatus()).isEqualTo(2 << 8);
    String prefix = job.id().f58Plain() + ": prolog: n0 (rank 0): ";
    soon()
        .untilAsserted(
            () ->
                assertThat(nodes.requests("log.append"))
                    .map(
                        entry ->
                            UTF_8.decode(entry.payload()).toString().replaceFirst("1 .* - - ", ""))
                    .containsExactly(
                        "<48>" + prefix + "stdout: news",
                        "<24>" + prefix + "stderr: no  disk",
                        "<24>" + prefix + "nonzero exit code 2"));
  }

  @Test
  void theImpIsSentUsr1InPlaceOfKill() throws IOException {
    Path imp =
        Files.writeString(
            dir.resolve("flux-imp"),
            "#!/bin/sh\ntrap '' TERM\ntrap 'echo USR1 >>$1/log; exit' USR1\necho ready >>$1/log\nwhile :; do sleep 0.02; done\n");
    assertThat(imp.toFile().setExecutable(true)).isTrue();
    restart(SampleJobs.prolog("kill-timeout = 0.05", imp.toString(), dir.toString()));
    awaitLines("log", 1);

    scripts.killScript(job, PROLOG);

    awaitLines("log", 2);
    assertThat(lines("log")).containsExactly("ready", "USR1");
  }

  @Test
  void housekeepingAnswersForEachRankAndCanBeSignalledOnOne() {
    DispatchConfig config =
        Cluster.config(
                """
        [job-manager.housekeeping]
        command = ['sh', '-c', 'echo $FLUX_JOB_ID >>$0/log; [ ${FLUX_URI##*-} = 1 ] || exec sleep 30', '%s']"""
                    .formatted(dir))
            .dispatch();
    scripts.close();
    scripts = new NodeScripts(nodes.link, () -> config, reports::add);

    scripts.runHousekeeping(job, IdSet.of(1, 2));
    assertThat(soon().until(reports::poll, Objects::nonNull))
        .isEqualTo(new Report.Housekept(job.id(), IdSet.of(1), ""));
    awaitLines("log", 2);
    scripts.signalHousekeeping(job, IdSet.of(2), 15);

    assertThat(soon().until(reports::poll, Objects::nonNull))
        .isEqualTo(new Report.Housekept(job.id(), IdSet.of(2), "it was terminated"));
    assertThat(dir.resolve("log")).hasContent("1234\n1234");
  }

  /** Runs a prolog under a new daemon. It has the test's directory as $d. */
  private void run(String keys, String script) {
    restart(
        SampleJobs.prolog(
            keys, "sh", "-c", "d=$0 rank=${FLUX_URI##*-}; " + script, dir.toString()));
  }

  private void restart(DispatchConfig config) {
    scripts.close();
    scripts = new NodeScripts(nodes.link, () -> config, reports::add);
    scripts.runScript(job, PROLOG);
  }

  private Report.ScriptEnded report() {
    return (Report.ScriptEnded) soon().until(reports::poll, Objects::nonNull);
  }

  private List<String> lines(String file) throws IOException {
    return Files.readAllLines(dir.resolve(file));
  }

  private void awaitLines(String file, int count) {
    soon().ignoreExceptions().until(() -> lines(file).size() == count);
  }
}
