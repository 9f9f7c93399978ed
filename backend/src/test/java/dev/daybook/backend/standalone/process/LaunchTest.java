package dev.daybook.backend.standalone.process;

import static dev.daybook.backend.standalone.process.Host.await;
import static dev.daybook.backend.standalone.process.SpooledJob.ID;
import static dev.daybook.backend.standalone.process.SpooledJob.command;
import static dev.daybook.backend.standalone.process.SpooledJob.script;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.backend.host.ProcessUser;
import dev.daybook.statemachine.format.FormatException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LaunchTest extends HostTest {
  private static final String AWKWARD =
      "'; touch ran; '\"$(touch ran)`touch ran` ${E0} \\c * #\né日本😀"
          + IntStream.rangeClosed(1, 255).mapToObj(Character::toString).collect(joining());

  @Test
  void theStatusIsTheLargestOfTheTasks() {
    assertThat(host.run(script("exit $((FLUX_TASK_RANK == 1 ? 7 : 2))").total(3)))
        .containsExactly("started", "ended 7");
  }

  @Test
  void aTaskHasExactlyItsEnvironment() throws IOException {
    host.run(
        command("env", "-0")
            .variable("BASH_FUNC_module%%", AWKWARD)
            .variable("-u a.b é", "")
            .variable("IFS", "x")
            .variable("FLUX_TASK_RANK", "stale")
            .options("{'env-expand':{'WHERE':'{{node.name}}/{{unknown}}'}}"));

    assertThat(host.stdout().split("\0"))
        .containsExactlyInAnyOrder(
            "PATH=/usr/bin:/bin",
            "BASH_FUNC_module%%=" + AWKWARD,
            "-u a.b é=",
            "IFS=x",
            "WHERE=node0/{{unknown}}",
            "FLUX_JOB_ID=" + ID,
            "FLUX_JOB_SIZE=1",
            "FLUX_JOB_NNODES=1",
            "FLUX_JOB_TMPDIR=" + host.spool.tmpdir(),
            "FLUX_TASK_RANK=0",
            "FLUX_TASK_LOCAL_ID=0",
            "FLUX_URI=local:///socket");
    assertThat(host.work).isEmptyDirectory();
  }

  @Test
  void theEnvironmentIsHiddenFromOtherUsers() throws IOException {
    host.run(script("cat /proc/$PPID/cmdline /proc/$$/cmdline").variable("TOKEN", "s3cret"));

    assertThat(host.stdout()).contains("daybook-supervisor").doesNotContain("s3cret");
    assertThat(Files.getPosixFilePermissions(host.spool.root()))
        .allMatch(permission -> permission.name().startsWith("OWNER"));
  }

  @Test
  void argumentsStayText() throws IOException {
    host.run(command("printf", "[%s]", AWKWARD, "", "a=b"));

    assertThat(host.stdout()).isEqualTo("[" + AWKWARD + "][][a=b]");
    assertThat(host.work).isEmptyDirectory();
  }

  @Test
  void theLargestEnvironmentAllowedArrives() throws IOException {
    SpooledJob job = command("env");
    IntStream.range(0, 9992).forEach(n -> job.variable("V" + n, "x"));
    host.run(job);

    assertThat(host.stdout()).hasLineCount(10_000);
  }

  @Test
  void noSignalIsIgnoredOrBlocked() throws IOException {
    host.run(command("grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status"));

    // The C library keeps signals 32 and 33 to itself.
    assertThat(host.stdout().lines())
        .hasSize(2)
        .allMatch(mask -> mask.matches(".*\t0{7}[01][08]0{7}"));
  }

  @Test
  void ranksRunNodeByNode() throws IOException {
    host.run(script("echo $FLUX_TASK_RANK.$FLUX_TASK_LOCAL_ID@{{node.id}}").on(2, 4).total(3));

    assertThat(host.stdout().lines()).containsExactly("0.0@0", "1.1@0", "2.0@1");
  }

  @Test
  void tasksAreCountedBySlotNodeOrCore() {
    assertThat(counts(script("").on(2, 4))).containsExactly(2, 2);
    assertThat(counts(script("").on(2, 2).options("{'per-resource':{'type':'node','count':3}}")))
        .containsExactly(3, 3);
    assertThat(counts(script("").on(2, 2).options("{'per-resource':{'type':'core'}}")))
        .containsExactly(2, 2);
    assertThat(counts(script("").on(2, 2).total(7))).containsExactly(4, 3);
  }

  @Test
  void tooManyTasksAreRefused() {
    assertThat(host.run(command("true").total(4097)))
        .containsExactly(
            "exec: cannot start the job: it has 4097 tasks, and a job on this host may have 1 to 4096",
            "ended");
  }

  @Test
  void aScriptRunsFromTheTemporaryDirectoryWhichThenGoes() throws IOException {
    host.run(
        command("{{tmpdir}}/n=1/go")
            .system(
                "files",
                """
                {'n=1/go':{'mode':33216,'encoding':'utf-8','data':'#!/bin/sh\\ncat \\'$FLUX_JOB_TMPDIR\\'/[a-c]'},
                 'a':{'mode':33152,'encoding':'base64','data':'aGk='},
                 'b':{'mode':33152,'data':[1]},
                 'c':{'mode':41471,'data':'./a'}}"""));

    assertThat(host.stdout()).isEqualTo("hi[1]hi");
    await(() -> !Files.exists(host.spool.tmpdir()) && !Files.exists(host.spool.plan()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"../../../work/x", "WORK/x", "link/x"})
  void aFileCannotLeaveTheTemporaryDirectory(String name) {
    String files = "{'link':{'mode':41471,'data':'WORK'},'" + name + "':{'mode':33152,'data':1}}";
    host.run(command("true").system("files", files.replace("WORK", host.work.toString())));

    assertThat(host.reports).hasSize(2).endsWith("ended");
    assertThat(host.reports.get(0)).contains("attributes.system.files", "/x");
    assertThat(host.work).isEmptyDirectory();
  }

  @Test
  void anotherUsersJobNeverRunsAsADaemonThatCannotSwitchUser() throws IOException {
    host.identity =
        new ProcessUser(ProcessUser.THIS.userid(), Optional.of("the daemon is not root"));
    host.restart();

    assertThat(host.run(command("touch", "ran").by(61_001)))
        .containsExactly(
            "exec: cannot start the job: cannot run tasks as user 61001: the daemon is not root",
            "ended");
    assertThat(host.work).isEmptyDirectory();
  }

  @Test
  void theIdThatWouldLeaveTheUserUnchangedIsRefused() {
    assertThat(host.run(command("true").by(0xFFFF_FFFFL)).get(0)).endsWith("no user has that id");
  }

  @Test
  void aMissingCommandIsNamed() {
    assertThat(host.run(command("no-such-app")))
        .containsExactly("started", "exec: no-such-app: command not found", "ended 127");
  }

  @Test
  void aCommandThatIsNotExecutableIsNamed() throws IOException {
    Files.writeString(host.work.resolve("notes"), "");

    assertThat(host.run(command("./notes")))
        .containsExactly("started", "exec: ./notes: not an executable file", "ended 126");
  }

  @Test
  void aMissingDirectoryIsNamed() {
    assertThat(host.run(command("true").system("cwd", "'/no/such'")))
        .containsExactly(
            "started",
            "exec: cannot enter the working directory /no/such: No such file or directory",
            "ended 1");
  }

  @Test
  void aMissingOutputDirectoryIsNamedAndNoTaskRuns() {
    host.run(command("touch", "ran").options("{'output':{'stderr':{'path':'no/such'}}}"));

    assertThat(host.reports).hasSize(3).endsWith("ended 1");
    assertThat(host.reports.get(1)).startsWith("exec: cannot write the output file no/such");
    assertThat(host.work).isEmptyDirectory();
  }

  @Test
  void aTaskHasItsSubmittersUmaskAndLimitsWithinOurs() throws IOException {
    host.run(
        script("umask; ulimit -Ss; ulimit -Sc; [ $(ulimit -Sn) = $(ulimit -Hn) ] && echo all")
            .options("{'umask':63,'rlimit':{'stack':67108864,'core':0,'nofile':-1}}"));

    assertThat(host.stdout().lines()).containsExactly("0077", "65536", "0", "all");
  }

  @Test
  void openingItsOwnOutputByNameEmptiesNothing() throws IOException {
    host.run(
        script("echo results; echo warn >/dev/stderr; echo more >/dev/stdout")
            .options("{'output':{'stdout':{'path':'out'}}}"));

    assertThat(host.read("out")).isEqualTo("results\nwarn\nmore\n");
  }

  @Test
  void linesInAFileCanBeLabelled() throws IOException {
    host.run(
        script("printf a; echo b; echo c")
            .total(2)
            .options("{'output':{'stdout':{'path':'out{{task.id}}','label':true}}}"));

    assertThat(host.read("out1")).isEqualTo("1: ab\n1: c\n");
  }

  @Test
  void outputThatCannotBeWrittenFailsTheJob() {
    assertThat(
            host.run(command("echo", "hi").options("{'output':{'stdout':{'path':'/dev/full'}}}")))
        .contains("exec: cannot write the output file /dev/full: No space left on device");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "{'exit-on-error':1} | exit-on-error is set",
        "{'exit-timeout':'10ms'} | exit-timeout"
      })
  void oneTasksEndCanEndTheOthers(String options, String cause) {
    host.run(script("[ $FLUX_TASK_RANK = 0 ] && exit 3; exec sleep 60").total(2).options(options));

    assertThat(host.reports).hasSize(3).endsWith("ended 3");
    assertThat(host.reports.get(1)).endsWith(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "{'stage-in':1} | options.stage-in",
        "{'mpi':'spectrum'} | options.mpi",
        "{'taskmap':{'scheme':'cyclic'}} | options.taskmap",
        "{'cpu-affinity':'map:1'} | options.cpu-affinity",
        "{'input':{'limit':5}} | limit",
        "{'oom':{'adjust':-5}} | oom.adjust",
        "{'rlimit':{'other':1}} | other",
        "{'signal':{'signum':99}} | signal.signum"
      })
  void aShellOptionThatIsNotHonouredIsRefusedByName(String options, String name) {
    assertThatThrownBy(
            () -> new ShellOptions(command("true").options(options).launch("/").jobspec()))
        .isInstanceOf(FormatException.class)
        .hasMessageContaining(name);
  }

  private static List<Integer> counts(SpooledJob job) {
    return TaskCounts.perNode(job.launch("/"));
  }
}
