package dev.daybook.backend.standalone.process;

import static dev.daybook.backend.standalone.process.Host.await;
import static dev.daybook.backend.standalone.process.SpooledJob.ID;
import static dev.daybook.backend.standalone.process.SpooledJob.command;
import static dev.daybook.backend.standalone.process.SpooledJob.script;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.daybook.backend.host.ProcessUser;
import dev.daybook.backend.standalone.process.JobInputs.Outcome;
import dev.daybook.backend.standalone.process.JobInputs.Piece;
import dev.daybook.statemachine.format.IdSet;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class InputTest extends HostTest {
  private static final byte[] NONE = {};
  private static final Piece END = new Piece(null, -1, NONE, true);

  @Test
  void everyTaskReadsAllOfItThoughTheDaemonRestartsAndAPieceIsRepeated() throws IOException {
    start(script("cat /dev/stdin >$FLUX_TASK_RANK").total(2));
    send(text(0, "one\n"));
    host.awaitLine("0");
    host.restart();
    send(text(0, "one\ntwo\n"));
    assertThat(send(text(99, "gap"))).isEqualTo(Outcome.LEAVES_A_GAP);
    send(END);

    assertThat(host.run(command("false"))).containsExactly("started", "ended 0");
    assertThat(host.read("0")).isEqualTo(host.read("1")).isEqualTo("one\ntwo\n");
  }

  @Test
  void aTaskWhoseInputWasEndedFirstGetsNone() throws IOException {
    start(script("cat >$FLUX_TASK_RANK").total(2));
    Piece forOne = new Piece(IdSet.of(1), -1, "abc".getBytes(UTF_8), true);
    assertThat(send(forOne)).isEqualTo(Outcome.OTHER_TASKS);
    send(new Piece(IdSet.of(0), -1, NONE, true));
    send(forOne);

    host.awaitEnd();
    assertThat(host.read("0")).isEmpty();
    assertThat(host.read("1")).isEqualTo("abc");
  }

  @Test
  void inputIsRefusedFromOthersPastTheLimitAndAfterItsEnd() {
    start(command("sleep", "60"));

    assertThat(new JobInputs(host.spool.root()).send(ID, user -> false, END).join())
        .isEqualTo(Outcome.ANOTHER_USERS);
    assertThat(send(text(-1, "a"))).isEqualTo(Outcome.TAKEN);
    assertThat(send(new Piece(null, -1, new byte[(int) JobInputs.MAX_BYTES], false)))
        .isEqualTo(Outcome.TOO_MUCH);
    send(END);
    assertThat(send(text(-1, "b"))).isEqualTo(Outcome.ALREADY_ENDED);
  }

  @Test
  void aKilledReaderDoesNotSeeItsInputEnd() {
    start(command("cat").total(8));
    host.executor.kill(ID);

    assertThat(host.awaitEnd()).containsExactly("started", "ended 137");
  }

  @Test
  void aGuestReadsItsInput() throws IOException {
    assumeTrue(ProcessUser.THIS.obstacle().isEmpty(), "only root can run jobs as other users");
    start(command("cat").system("cwd", "'/'").by(61_001));
    send(text(-1, "abc"));
    send(END);

    assertThat(host.awaitEnd()).containsExactly("started", "ended 0");
    assertThat(host.stdout()).isEqualTo("abc");
  }

  private void start(SpooledJob job) {
    host.start(job);
    await(() -> host.reports.contains("started"));
  }

  private static Piece text(long offset, String text) {
    return new Piece(null, offset, text.getBytes(UTF_8), false);
  }

  private Outcome send(Piece piece) {
    return new JobInputs(host.spool.root()).send(ID, user -> true, piece).join();
  }
}
