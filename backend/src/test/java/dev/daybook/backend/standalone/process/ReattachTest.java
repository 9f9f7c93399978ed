package dev.daybook.backend.standalone.process;

import static dev.daybook.backend.standalone.process.Host.UNTIL_RELEASED;
import static dev.daybook.backend.standalone.process.Host.await;
import static dev.daybook.backend.standalone.process.Host.isAlive;
import static dev.daybook.backend.standalone.process.SpooledJob.ID;
import static dev.daybook.backend.standalone.process.SpooledJob.command;
import static dev.daybook.backend.standalone.process.SpooledJob.script;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReattachTest extends HostTest {
  private static final String COUNTED = "echo $$ >>runs; " + UNTIL_RELEASED + "; exit 3";

  /** A daemon to be killed. Its job has text that the daemon's locale cannot express. */
  static final class Daemon {
    private Daemon() {}

    public static void main(String[] args) throws Exception {
      new Host(Path.of(args[0]))
          .start(
              script("printf '%s ' é \"$V\"; ls \"$FLUX_JOB_TMPDIR\"; " + COUNTED)
                  .variable("V", "日本")
                  .system("files", "{'ü':{'mode':33152,'size':0}}"));
      System.in.readAllBytes();
    }
  }

  @Test
  void aJobOutlivesAKilledDaemonThatHadAnAsciiLocale() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classes = System.getProperty("java.class.path");
    ProcessBuilder builder =
        new ProcessBuilder(java, "-cp", classes, Daemon.class.getName(), scratch.toString());
    builder.environment().put("LC_ALL", "C");
    host.executor.close();
    Process daemon = builder.start();
    try {
      host.awaitLine("runs");
    } finally {
      daemon.destroyForcibly().waitFor();
    }
    host.restart();
    host.start(script(COUNTED));
    await(() -> host.reports.contains("started"));
    host.release();

    assertThat(host.awaitEnd()).containsExactly("started", "ended 3");
    assertThat(host.stdout()).isEqualTo("é 日本 ü\n");
    assertThat(host.read("runs")).hasLineCount(1);
  }

  @Test
  void aJobThatEndsBetweenDaemonsKeepsItsStatusAndLeavesNothingRunning() throws IOException {
    host.start(script("sleep 60 & echo $! >stray; " + COUNTED));
    long stray = host.awaitPid("stray");
    host.executor.close();
    host.release();
    await(() -> !isAlive(stray));

    for (int restarts = 0; restarts < 2; restarts++) {
      host.restart();
      assertThat(host.run(script(COUNTED))).containsExactly("started", "ended 3");
    }
    assertThat(host.read("runs")).hasLineCount(1);
  }

  @Test
  void repeatedStartsRunAJobOnce() throws IOException {
    IntStream.range(0, 10).forEach(n -> host.start(script(COUNTED)));
    host.release();

    assertThat(host.awaitEnd()).startsWith("started", "ended 3");
    assertThat(host.read("runs")).hasLineCount(1);
  }

  @Test
  void tasksOfASupervisorKilledBetweenDaemonsAreKilled() throws IOException {
    host.start(script(COUNTED));
    long task = host.awaitPid("runs");
    host.restart();
    ProcessHandle.of(host.supervisor()).orElseThrow().destroyForcibly();
    await(() -> !isAlive(host.supervisor()));

    assertThat(host.run(script(COUNTED))).endsWith("ended");
    assertThat(isAlive(task)).isFalse();
  }

  @Test
  void aReusedPidFoolsNobody() throws IOException {
    Process stranger = new ProcessBuilder("setsid", "sleep", "60").start();
    try {
      host.claimFor(
          stranger.pid(), Host.startTicksOf(stranger.pid()) - 1, ProcessIdentity.thisBoot());

      assertThat(host.run(script(COUNTED))).hasSize(2).endsWith("ended");
      assertThat(isAlive(stranger.pid())).isTrue();
    } finally {
      stranger.destroyForcibly();
    }
  }

  @Test
  void aStrangersSessionUnderAReusedPidIsLeftAlone() throws Exception {
    Process leader =
        new ProcessBuilder("setsid", "sh", "-c", "sleep 60 & echo $! >stranger")
            .directory(host.work.toFile())
            .start();
    leader.waitFor();
    long stranger = host.awaitPid("stranger");
    try {
      host.claimFor(leader.pid(), 1, ProcessIdentity.thisBoot());

      assertThat(host.run(script(COUNTED))).hasSize(2).endsWith("ended");
      assertThat(isAlive(stranger)).isTrue();
    } finally {
      ProcessHandle.of(stranger).ifPresent(ProcessHandle::destroyForcibly);
    }
  }

  @Test
  void aJobFromAnotherBootIsLostHoweverOftenTheDaemonRestarts() throws IOException {
    host.claimFor(Integer.MAX_VALUE, 1, "another-boot");

    for (int restarts = 0; restarts < 2; restarts++) {
      Spool.deleteTree(host.spool.directory()); // Only the claim is sure to survive a power cut.
      host.restart();
      assertThat(host.run(script(COUNTED)))
          .containsExactly("exec: the job was lost when the host restarted", "ended");
    }
    assertThat(host.work).isEmptyDirectory();
  }

  @Test
  void aJobKnownToHaveStartedIsNotLaunched() {
    host.executor.start(ID, true, () -> script(COUNTED).launch(host.work.toString()));

    assertThat(host.awaitEnd()).hasSize(2).endsWith("ended");
    assertThat(host.reports.get(0)).contains("missing from the spool");
    assertThat(host.work).isEmptyDirectory();
  }

  /** As the supervisor of a job that is running through an upgrade does. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSupervisorThatKeepsOnlyTheClaimAndTheStatusIsFollowed(boolean isTerminated)
      throws Exception {
    host.spool.write(host.spool.started(), "");
    String supervisor = "trap : TERM; sh -c \"$1\"; printf '%05d\\n' $(($? << 8)) >\"$2\"";
    Process process =
        new ProcessBuilder(
                "setsid", "sh", "-c", supervisor, "sh", COUNTED, host.spool.status().toString())
            .directory(host.work.toFile())
            .start();
    host.claimFor(process.pid(), Host.startTicksOf(process.pid()), ProcessIdentity.thisBoot());
    host.awaitLine("runs");

    host.start(script(COUNTED));
    if (isTerminated) {
      host.executor.terminate(ID);
    } else {
      host.release();
    }

    assertThat(host.awaitEnd()).containsExactly("started", isTerminated ? "ended 143" : "ended 3");
    assertThat(host.read("runs")).hasLineCount(1);
  }

  @Test
  void aLauncherThatWasKilledIsStartedAgain() {
    ProcessHandle launcher =
        ProcessHandle.current()
            .children()
            .filter(
                child ->
                    child.info().commandLine().orElse("").endsWith("launch " + host.spool.root()))
            .findAny()
            .orElseThrow();
    launcher.destroyForcibly();
    launcher.onExit().join();

    assertThat(host.run(command("true"))).containsExactly("started", "ended 0");
  }
}
