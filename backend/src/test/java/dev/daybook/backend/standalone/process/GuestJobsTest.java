package dev.daybook.backend.standalone.process;

import static dev.daybook.backend.standalone.process.Host.UNTIL_RELEASED;
import static dev.daybook.backend.standalone.process.Host.await;
import static dev.daybook.backend.standalone.process.Host.isAlive;
import static dev.daybook.backend.standalone.process.SpooledJob.ID;
import static dev.daybook.backend.standalone.process.SpooledJob.command;
import static dev.daybook.backend.standalone.process.SpooledJob.script;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.daybook.backend.host.ProcessUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs of users who have no account, unless a test says otherwise. */
class GuestJobsTest extends HostTest {
  private static final int ALICE = 61_001;
  private static final int BOB = 61_002;

  private Path vault;
  private Path secret;

  @BeforeEach
  void letGuestsIn() throws IOException {
    assumeTrue(ProcessUser.THIS.obstacle().isEmpty(), "only root can run jobs as other users");
    Files.setAttribute(scratch, "unix:mode", 0711);
    Files.setAttribute(host.work, "unix:mode", 01777);
    vault = Files.createDirectory(scratch.resolve("vault"));
    secret = Files.writeString(vault.resolve("secret"), "the owner's");
    Files.setAttribute(vault, "unix:mode", 0700);
  }

  @Test
  void aTaskHasItsUsersIdsAndNoCapabilityOrDescriptorOfOurs() throws IOException {
    host.run(
        script("grep -E '^(Uid|Gid|Groups|Cap[^B].*):' /proc/self/status; ls /proc/$$/fd")
            .by(ALICE));

    assertThat(host.stdout().lines().map(line -> line.strip().replace('\t', ' ')))
        .containsExactly(
            "Uid: 61001 61001 61001 61001",
            "Gid: 65534 65534 65534 65534",
            "Groups: 65534",
            "CapInh: 0000000000000000",
            "CapPrm: 0000000000000000",
            "CapEff: 0000000000000000",
            "CapAmb: 0000000000000000",
            "0",
            "1",
            "2");
  }

  @Test
  void aUserWithAnAccountHasAllItsGroups() throws IOException {
    String name =
        Files.readAllLines(Path.of("/etc/group")).stream()
            .map(group -> group.substring(group.lastIndexOf(':') + 1).split(",", -1)[0])
            .filter(member -> !member.isEmpty() && !member.equals("root"))
            .findFirst()
            .orElse("daemon");
    long userid = Long.parseLong(id("-u", name).strip());
    host.run(command("id", "-G").by(userid));

    assertThat(host.stdout()).isEqualTo(id("-G", name));
  }

  @Test
  void aScriptRunsFromADirectoryOfTheGuestsWhoseRemovalFollowsNoLink() throws IOException {
    String script =
        "#!/bin/sh\\ncd $FLUX_JOB_TMPDIR; pwd; stat -c %u:%a . go; mkdir d; ln -s VAULT d; chmod 0 d";
    host.run(
        command("{{tmpdir}}/go")
            .system(
                "files",
                "{'go':{'mode':33256,'encoding':'utf-8','data':'"
                    + script.replace("VAULT", vault.toString())
                    + "'}}")
            .by(ALICE));

    List<String> said = host.stdout().lines().toList();
    assertThat(said).hasSize(3).endsWith("61001:700", "61001:750");
    await(() -> !Files.exists(Path.of(said.get(0))));
    assertThat(secret).hasContent("the owner's");
  }

  @Test
  void anOutputFileIsTheGuests() throws IOException {
    host.run(command("echo", "hi").options("{'output':{'stdout':{'path':'out'}}}").by(ALICE));

    assertThat(host.read("out")).isEqualTo("hi\n");
    assertThat(Files.getAttribute(host.work.resolve("out"), "unix:uid")).isEqualTo(ALICE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          shell | {'options':{'output':{'stdout':{'path':'link/secret'}}}} | cannot write the output
          shell | {'options':{'input':{'stdin':{'path':'link/secret'}}}}   | cannot read the input
          cwd   | 'WORK/link'                                              | cannot enter
          """)
  void aPathIsOpenedWithTheGuestsRights(String key, String value, String fault) throws IOException {
    Files.createSymbolicLink(host.work.resolve("link"), vault);
    host.run(command("cat").system(key, value.replace("WORK", host.work.toString())).by(ALICE));

    assertThat(host.reports).hasSize(3).endsWith("ended 1");
    assertThat(host.reports.get(1)).startsWith("exec: " + fault);
    assertThat(secret).hasContent("the owner's");
  }

  @Test
  void noProcessWithOurRightsHasTheJobsEnvironment() throws IOException {
    host.start(script("echo $$ >task; " + UNTIL_RELEASED).variable("MARK", "guest's").by(ALICE));
    host.awaitPid("task");

    assertThat(ProcessHandle.of(host.supervisor()).orElseThrow().descendants())
        .isNotEmpty()
        .noneMatch(process -> isOurs(process.pid()));
    assertThat(Path.of("/proc/" + host.supervisor() + "/environ"))
        .content()
        .doesNotContain("guest's");
  }

  @Test
  void aGuestCannotTouchItsStatusItsClaimOrItsSupervisor() throws IOException {
    host.run(
        script(
                """
                ls /proc/$PPID/fd/ && echo saw the files of its shell
                echo 00000 >"$JOB/status" && echo wrote the status
                rm "$JOB.claim" && echo removed the claim
                kill -0 "$(cut -d' ' -f6 /proc/$$/stat)" && echo reached the supervisor
                exit 3""")
            .variable("JOB", host.spool.directory().toString())
            .by(ALICE));

    assertThat(host.reports).containsExactly("started", "ended 3");
    assertThat(host.stdout()).isEmpty();
  }

  @Test
  void oneGuestCannotReadAnothersJob() throws IOException {
    host.start(script("echo mine; echo $PPID >shell; " + UNTIL_RELEASED).by(ALICE));
    String shell = host.awaitLine("shell");
    Path elsewhere = Files.createDirectory(scratch.resolve("bob"));
    try (Host bobs = new Host(elsewhere)) {
      bobs.run(
          script("cat \"$JOB/0.stdout\" /proc/$A/environ; ls $T || echo no")
              .variable("JOB", host.spool.directory().toString())
              .variable("A", shell)
              .variable("T", GuestUser.read(host.spool).orElseThrow().tmpdir().toString())
              .system("cwd", "'/'")
              .by(BOB));

      assertThat(bobs.stdout()).isEqualTo("no\n");
    }
  }

  @ParameterizedTest
  @CsvSource({"9", "10", "15"})
  void aSignalReachesTheTask(int signum) throws IOException {
    host.start(script("echo $$ >task; exec sleep 60").by(ALICE));
    host.awaitPid("task");
    host.executor.signal(ID, signum);

    assertThat(host.awaitEnd()).containsExactly("started", "ended " + (128 + signum));
  }

  @Test
  void aSuspendedJobIsFoundAgainAndLeavesNothingRunning() throws Exception {
    host.start(script("sleep 60 & echo $! >stray; " + UNTIL_RELEASED + "; exit 3").by(ALICE));
    long stray = host.awaitPid("stray");
    CompletableFuture<String> problem = new CompletableFuture<>();
    host.executor.suspend(ID, problem::complete);
    assertThat(problem.get(30, SECONDS)).isEmpty();
    assertThat(Host.isStopped(stray)).isTrue();

    host.release();
    host.restart();
    host.start(command("false").by(ALICE));
    host.executor.resume(ID);

    assertThat(host.awaitEnd()).containsExactly("started", "ended 3");
    assertThat(isAlive(stray)).isFalse();
  }

  @Test
  void tasksOfASupervisorKilledBetweenDaemonsAreKilled() throws IOException {
    host.start(script("echo $$ >task; exec sleep 60").by(ALICE));
    long task = host.awaitPid("task");
    host.restart();
    ProcessHandle.of(host.supervisor()).orElseThrow().destroyForcibly();
    await(() -> !isAlive(host.supervisor()));

    assertThat(host.run(command("true").by(ALICE))).endsWith("ended");
    assertThat(isAlive(task)).isFalse();
  }

  private static boolean isOurs(long pid) {
    try {
      return Files.readString(Path.of("/proc/" + pid + "/status")).contains("\nUid:\t0\t");
    } catch (IOException ended) {
      return false;
    }
  }

  private static String id(String option, String name) throws IOException {
    return new ProcessBuilder("id", option, name).start().inputReader().readLine() + "\n";
  }
}
