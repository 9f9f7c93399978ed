package dev.daybook.backend.standalone.process;

import static dev.daybook.backend.standalone.process.Host.UNTIL_RELEASED;
import static dev.daybook.backend.standalone.process.SpooledJob.ID;
import static dev.daybook.backend.standalone.process.SpooledJob.script;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.daybook.backend.host.ProcessUser;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test runs as the daemon's own user and, if that is root, as a guest. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class UsageTest extends HostTest {
  /** Keeps so many megabytes of a line that never ends. */
  private static final String HOLD =
      "{ head -c %dM /dev/zero; echo $$ >full; %s; } | tail -n 1 >/dev/null";

  @Parameter boolean isGuest;
  private long userid;

  @BeforeEach
  void chooseUser() throws IOException {
    assumeTrue(
        !isGuest || ProcessUser.THIS.obstacle().isEmpty(), "only root can run jobs as other users");
    userid = isGuest ? 61_001 : ProcessUser.THIS.userid();
    Files.setAttribute(scratch, "unix:mode", 0711);
    Files.setAttribute(host.work, "unix:mode", 01777);
  }

  @Test
  void usageIsKnownWhileAJobRunsAndCountsDescendantsThatLeftItsSession() throws IOException {
    String spin =
        "until [ $(cut -d' ' -f14 /proc/$$/stat) -ge 20 ]; do i=0; while [ $((i += 1)) -lt 9999 ]; do :; done; done; ";
    Files.writeString(host.work.resolve("stray"), spin + HOLD.formatted(40, "sleep 60"));
    host.start(script("setsid --fork sh stray; " + HOLD.formatted(40, UNTIL_RELEASED)).by(userid));

    Host.await(
        () -> host.executor.usage(ID).filter(used -> used.maxRssBytes() > 80 << 20).isPresent());
    host.release();

    assertThat(host.awaitEnd()).containsExactly("started", "ended 0");
    assertThat(host.usage.cpuTime()).isGreaterThanOrEqualTo(Duration.ofMillis(200));
    assertThat(host.usage.maxRssBytes()).isBetween(80L << 20, 120L << 20);
  }

  @Test
  void aJobThatUsesMoreThanItAskedForIsEndedWithBothFigures() {
    host.run(script(HOLD.formatted(100, UNTIL_RELEASED)).megabytes(50).by(userid));

    assertThat(host.reports).hasSize(3).endsWith("ended 137");
    assertThat(host.reports.get(1))
        .matches("oom: it used \\d{2,3} MiB of memory, and asked for 50 MiB");
  }

  @Test
  void memoryThatProcessesShareCountsOnce() throws IOException {
    String forks =
        "x=$(head -c 12M /dev/zero | tr '\\0' x); for i in 1 2 3 4 5 6 7 8 9; do { sleep 60; :; } & done; ";
    host.start(script(forks + UNTIL_RELEASED).megabytes(80).by(userid));

    Host.await(
        () -> host.executor.usage(ID).filter(used -> used.maxRssBytes() > 100 << 20).isPresent());
    host.release();

    assertThat(host.awaitEnd()).containsExactly("started", "ended 0");
  }

  @Test
  void outputPastTheQuotaIsDroppedAndTheJobIsTold() throws IOException {
    host.outputQuota = 1 << 20;

    host.run(script("head -c 5M /dev/zero | tr '\\0' x; touch finished").by(userid));

    assertThat(host.reports).hasSize(3).endsWith("ended 0");
    assertThat(host.reports.get(1)).startsWith("output: output after the first").contains("quota");
    assertThat(host.stdout().length()).isBetween(900 << 10, 1 << 20);
    assertThat(host.output(1 << 20)).last().asString().contains("\"log\"", "was dropped");
    assertThat(host.work.resolve("finished")).exists();
  }

  @Test
  void removingOutputGivesItsRoomBackAndIsSaid() throws IOException {
    host.run(script("echo 12345").by(userid));
    assertThat(counted()).isEqualTo(6);

    host.executor.removeOutput(ID).join();

    assertThat(counted()).isZero();
    assertThat(host.output(1 << 20)).last().asString().contains("was removed");
  }

  @Test
  void aCountThatACrashLeftWrongIsMendedByTheNextStart() throws IOException {
    host.run(script("echo 12345").by(userid));
    Files.write(counter(), new byte[] {1, 1, 1, 1, 0, 0, 0, 0}, StandardOpenOption.WRITE);

    host.restart();

    Host.await(() -> counted() == 6);
  }

  @Test
  void aTaskCanHaveATerminalWithItsSizeAndSignals() throws Exception {
    String session =
        "trap 'stty size; touch released' WINCH; trap 'echo interrupted; exit 5' INT; stty size; echo $$ >task; "
            + UNTIL_RELEASED
            + "; echo $$ >resized; while :; do sleep 0.01; done";
    host.start(
        script(session)
            .options("{'pty':{'interactive':1},'pty-size':{'rows':30,'cols':100}}")
            .by(userid));
    host.awaitLine("task");
    Host.await(() -> host.reports.contains("started"));
    JobInputs inputs = new JobInputs(host.spool.root());

    inputs.resize(ID, user -> true, 40, 120).join();
    host.awaitLine("resized");
    inputs.send(ID, user -> true, new JobInputs.Piece(null, -1, new byte[] {3}, false)).join();

    assertThat(host.awaitEnd()).containsExactly("started", "ended 5");
    assertThat(host.stdout()).startsWith("30 100\r\n40 120\r\n").endsWith("interrupted\r\n");
  }

  private Path counter() {
    return host.spool.root().resolve("quota").resolve(Long.toString(userid));
  }

  private long counted() throws IOException {
    return ByteBuffer.wrap(Files.readAllBytes(counter())).order(ByteOrder.nativeOrder()).getLong();
  }
}
