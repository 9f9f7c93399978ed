package dev.daybook.backend.standalone.process;

import static dev.daybook.backend.standalone.process.Host.UNTIL_RELEASED;
import static dev.daybook.backend.standalone.process.Host.await;
import static dev.daybook.backend.standalone.process.Host.isAlive;
import static dev.daybook.backend.standalone.process.SpooledJob.ID;
import static dev.daybook.backend.standalone.process.SpooledJob.command;
import static dev.daybook.backend.standalone.process.SpooledJob.script;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TerminationTest extends HostTest {
  @Test
  void termEndsAJob() {
    host.start(command("sleep", "60").total(2));
    await(() -> host.reports.contains("started"));
    host.executor.terminate(ID);

    assertThat(host.awaitEnd()).containsExactly("started", "ended 143");
  }

  @Test
  void aTaskThatIgnoresTermIsKilled() throws IOException {
    host.restartWithGrace(Duration.ofMillis(50));
    host.start(script("trap '' TERM; echo $$ >task; sleep 60"));
    host.awaitPid("task");
    host.executor.terminate(ID);

    assertThat(host.awaitEnd()).containsExactly("started", "ended 137");
  }

  @Test
  void aChildThatIgnoresTermKeepsTheJobUntilItIsKilled() throws IOException {
    host.start(script("echo $$ >task; sh -c 'trap \"\" TERM; echo $$ >child; sleep 60' & wait"));
    long child = host.awaitPid("child");
    host.executor.terminate(ID);
    await(() -> !isAlive(host.awaitPid("task")));

    assertThat(isAlive(child)).isTrue();
    assertThat(host.reports).containsExactly("started");

    host.restartWithGrace(Duration.ofMillis(50));
    host.executor.terminate(ID);
    assertThat(host.awaitEnd()).containsExactly("started", "ended 143");
    assertThat(isAlive(child)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"timeout 60", "setsid --fork env -i"})
  void straysAreKilledInAnotherProcessGroupOrSession(String escape) throws IOException {
    host.start(script(escape + " sh -c 'echo $$ >stray; exec sleep 60' & " + UNTIL_RELEASED));
    long stray = host.awaitPid("stray");
    host.release();

    assertThat(host.awaitEnd()).containsExactly("started", "ended 0");
    assertThat(isAlive(stray)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 9, 10, 40})
  void aSignalReachesTheTaskAndSparesTheSupervisor(int signum) throws IOException {
    host.start(script("echo $$ >task; exec sleep 60"));
    host.awaitPid("task");
    host.executor.signal(ID, signum);

    assertThat(host.awaitEnd()).containsExactly("started", "ended " + (128 + signum));
  }

  @Test
  void aSignalReachesADescendantThatHasLeftTheSession() throws IOException {
    host.start(
        script(
            "trap : USR1; setsid --fork sh -c 'trap \"echo got >signalled\" USR1; echo $$ >stray; "
                + UNTIL_RELEASED
                + "'; "
                + UNTIL_RELEASED));
    host.awaitPid("stray");

    host.executor.signal(ID, 10);

    assertThat(host.awaitLine("signalled")).isEqualTo("got");
  }

  @Test
  void aStoppedJobCanBeTerminated() throws IOException {
    host.start(script("echo $$ >task; exec sleep 60"));
    long task = host.awaitPid("task");
    host.executor.signal(ID, 19);
    await(() -> Host.isStopped(task));
    host.executor.terminate(ID);

    assertThat(host.awaitEnd()).containsExactly("started", "ended 143");
  }

  @Test
  void aKilledSupervisorTakesItsJobWithIt() throws IOException {
    host.start(script("echo $$ >task; exec sleep 60"));
    long task = host.awaitPid("task");
    await(() -> host.reports.contains("started"));
    ProcessHandle.of(host.supervisor()).orElseThrow().destroyForcibly();

    assertThat(host.awaitEnd()).hasSize(3).endsWith("ended");
    assertThat(host.reports.get(1)).contains("supervisor ended without recording a status");
    assertThat(isAlive(task)).isFalse();
  }

  @Test
  void aJobTerminatedBeforeItsLaunchNeverRuns() throws IOException {
    host.executor.terminate(ID);
    assertThat(host.awaitEnd()).containsExactly("ended");

    host.restart();
    assertThat(host.run(command("touch", "ran"))).containsExactly("ended");
    assertThat(host.work).isEmptyDirectory();
  }

  @Test
  void terminatingAFailedJobDoesNotRepeatItsException() {
    host.run(command("no-such-app")).clear();
    host.executor.terminate(ID);

    assertThat(host.awaitEnd()).containsExactly("ended 127");
  }

  @Test
  void aForgottenJobLeavesNoFile() {
    host.run(command("echo", "hi"));
    host.executor.forget(ID);

    await(() -> !host.spool.isClaimed());
    assertThat(host.spool.root().toFile().list()).containsOnly("supervisor.log", "news", "quota");
  }
}
