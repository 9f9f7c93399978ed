package dev.daybook.cli.launched;

import static dev.daybook.cli.launched.RealBackend.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.daybook.cli.command.WallClock;
import dev.daybook.journal.LastBeat;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.format.JobId;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real backend whose files, clock, memory or very process are interfered with. */
class AdversityIT {
  @RegisterExtension final RealBackend backend = new RealBackend();

  @Test
  void itHaltsInOneLineWhenItsJournalIsRemoved() throws Exception {
    backend.start();

    backend.launch("rm", "-r", "state/journal").result();

    assertThat(backend.daybook("submit", "true").exitCode()).isOne();
    assertThat(backend.daemon().exitCode()).isOne();
    assertThat(backend.daemon().err().lines().filter(line -> line.contains("halted")))
        .singleElement()
        .asString()
        .contains("was removed while in use");
  }

  @Test
  void itHaltsWithoutACrashWhenItsFilesAreMadeImmutable() throws Exception {
    backend.start();
    try {
      assumeTrue(
          backend.launch("chattr", "-R", "+i", "state/journal").exitCode() == 0,
          "files cannot be made immutable here");

      assertThat(backend.daybook("submit", "true").exitCode()).isOne();
      assertThat(backend.daemon().exitCode()).isOne();
      assertThat(backend.daemon().err().lines().filter(line -> !line.contains("INFO")))
          .singleElement()
          .asString()
          .contains("can no longer be written");
    } finally {
      backend.launch("chattr", "-R", "-i", "state/journal").exitCode();
    }
  }

  @Test
  void aSmallHeapRefusesJobsWhileARestartStillFits() throws Exception {
    String[] serve = {
      "env",
      "DAYBOOK_JAVA_OPTS=-Xmx48m " + RealBackend.JAVA_OPTIONS,
      RealBackend.LAUNCHER.toString(),
      "serve"
    };
    Launched first = backend.launch(serve).awaitOutput("ready");

    Launched flood =
        backend.daybook("submit", "--cc", "1-1000000", "--urgency", "0", "--env=-*", "true");

    assertThat(flood.exitCode()).isOne();
    assertThat(flood.err()).contains("memory is full");
    assertThat(backend.daybook("status").result()).contains("degraded", "-Xmx");
    first.process().destroyForcibly().onExit().join();
    backend.launch(serve).awaitOutput("ready");
    backend.daybook("cancel", "--all").result();
    eventually().until(() -> backend.daybook("jobs").result().lines().count() == 1);
    backend.daybook("purge", "--force").result();
    backend.daybook("run", "true").result();
  }

  @Test
  void aStoppedBackendIsNoticedByClientsAndTimesNoFinishedJobOut() throws Exception {
    backend.start();
    backend.launch("mkfifo", "go").result();
    String id = backend.daybook("submit", "-t", "1h", "cat", "go").result().strip();
    Path spool = backend.state().resolve("spool").resolve(JobId.parse(id).decimal());
    eventually().until(() -> Files.exists(spool.resolve("started")));
    backend.daemon().signal("STOP");
    backend.launch("sh", "-c", ": >go").result();

    Launched wait = backend.daybook("wait", id);
    eventually().until(() -> wait.err().contains("does not answer"));
    backend.daemon().signal("CONT");

    wait.result();
    assertThat(backend.job(JobId.parse(id)).get("t_cleanup").asDouble())
        .isCloseTo(spool.resolve("status").toFile().lastModified() / 1000.0, within(0.1));
  }

  /**
   * The last beat is made to say that the journal's time is far from the wall clock's, as after a
   * step.
   */
  @Test
  void everyTimeThatIsShownIsTheWallClocks() throws Exception {
    backend.start();
    backend.kill();
    StateDirectory dir = new StateDirectory(backend.state());
    LastBeat beat = LastBeat.read(dir).orElseThrow();
    new LastBeat(
            beat.bootId(),
            beat.bootMicros(),
            beat.journalMicros() + Duration.ofDays(400).toNanos() / 1000)
        .write(dir);
    backend.start();
    String after = backend.status().at("/journal/seq").asText();
    backend.daybook("run", "-t", "1h", "true").result();
    backend.daybook("submit", "-N4", "-t", "1h", "sleep", "600").result();
    backend.daybook("reservation", "add", "0", "--start", "+2h", "--duration", "1h").result();
    backend.daybook("submit", "-N4", "-t", "1m", "true").result();
    backend.daybook("resource", "drain", "3").result();

    assertThat(backend.status().get("clock_offset").asDouble()).isLessThan(-3e7);
    for (String line :
        List.of(
            "jobs -a",
            "eventlog last",
            "why last",
            "resource list",
            "reservation list",
            "tail --after " + after,
            "replay jobs --at now",
            "replay node node3 --since -1h",
            "replay eventlog last")) {
      String json = backend.daybook((line + " --json").split(" ", -1)).result();
      assertThat(
              Pattern.compile("\\b\\d{10}\\.\\d+")
                  .matcher(json.replaceAll("\"down_since\":[\\d.]+", ""))
                  .results()
                  .map(time -> Double.valueOf(time.group())))
          .as(line)
          .isNotEmpty()
          .allMatch(seconds -> Math.abs(seconds - WallClock.now().seconds()) < 86_400);
    }
  }

  @Test
  void bytesThatAreNotUtf8AreRefusedByName() throws Exception {
    Launched argument =
        backend.launch(
            "sh",
            "-c",
            "\"$0\" submit --dry-run echo \"$(printf 'caf\\351')\"",
            RealBackend.LAUNCHER.toString());
    Launched variable =
        backend.launch(
            "sh",
            "-c",
            "ODD=$(printf '\\351') \"$0\" submit --dry-run true",
            RealBackend.LAUNCHER.toString());

    assertThat(List.of(argument.exitCode(), variable.exitCode())).containsExactly(2, 1);
    assertThat(argument.err()).contains("\"caf?\" is not UTF-8");
    assertThat(variable.err()).contains("the variable ODD is not UTF-8");
  }

  @Test
  void itNeedsNoProgramToRunFromATemporaryDirectory() throws Exception {
    assumeTrue(backend.launch("unshare", "-m", "true").exitCode() == 0, "mounting needs root");
    Files.createDirectory(backend.file("noexec"));

    Launched serve =
        backend
            .launch(
                "unshare",
                "-m",
                "sh",
                "-c",
                "mount -t tmpfs -o noexec none noexec && DAYBOOK_JAVA_OPTS=-Djava.io.tmpdir=noexec exec \"$0\" serve",
                RealBackend.LAUNCHER.toString())
            .awaitOutput("ready");

    backend.daybook("run", "true").result();
    assertThat(serve.err()).isEmpty();
  }
}
