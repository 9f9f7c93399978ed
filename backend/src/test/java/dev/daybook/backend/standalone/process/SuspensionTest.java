package dev.daybook.backend.standalone.process;

import static dev.daybook.backend.standalone.process.Host.UNTIL_RELEASED;
import static dev.daybook.backend.standalone.process.SpooledJob.ID;
import static dev.daybook.backend.standalone.process.SpooledJob.command;
import static dev.daybook.backend.standalone.process.SpooledJob.script;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SuspensionTest extends HostTest {
  @Test
  void everyProcessGroupIsStoppedBeforeTheAnswerAndGoesOnAfterARestart() throws Exception {
    host.start(script("setsid --fork sh -c 'echo $$ >child; exec sleep 60' & " + UNTIL_RELEASED));
    long child = host.awaitPid("child");

    assertThat(suspend()).isEmpty();
    assertThat(Host.isStopped(child)).isTrue();

    host.release();
    host.restart();
    host.start(command("false"));
    Host.await(() -> host.reports.contains("started"));
    assertThat(Host.isStopped(child)).isTrue();

    host.executor.resume(ID);
    assertThat(host.awaitEnd()).containsExactly("started", "ended 0");
  }

  @Test
  void aKilledJobNeverRunsAgain() throws Exception {
    host.start(script("trap 'touch ran' TERM CONT; echo $$ >task; " + UNTIL_RELEASED));
    host.awaitPid("task");
    assertThat(suspend()).isEmpty();

    host.restart();
    host.executor.kill(ID);

    assertThat(host.awaitEnd()).containsExactly("started", "ended 137");
    assertThat(host.work.resolve("ran")).doesNotExist();
  }

  @Test
  void aUsersContDoesNotEndASuspension() throws Exception {
    host.start(script("trap 'touch ran' CONT; echo $$ >task; " + UNTIL_RELEASED));
    host.awaitPid("task");
    assertThat(suspend()).isEmpty();

    host.executor.signal(ID, 18);
    assertThat(suspend()).isEmpty();

    assertThat(host.work.resolve("ran")).doesNotExist();
  }

  @Test
  void aJobThatHasEndedCannotBeSuspended() throws Exception {
    host.run(command("true"));

    assertThat(suspend()).isEqualTo("it has no processes");
  }

  private String suspend() throws Exception {
    CompletableFuture<String> problem = new CompletableFuture<>();
    host.executor.suspend(ID, problem::complete);
    return problem.get(30, SECONDS);
  }
}
