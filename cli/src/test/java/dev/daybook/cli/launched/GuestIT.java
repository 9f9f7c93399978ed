package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.daybook.testing.ThisUser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The command line, run by a real other user. */
class GuestIT {
  @RegisterExtension
  final RealBackend backend =
      new RealBackend(
          """
          access.allow-guest-user = true
          job-manager.inactive-num-limit = 0
          priority.banks = { a.users = { 61001 = 1, 61002 = 1 }, b.users = { 0 = 1 } }
          [[resource.config]]
          hosts = "node0"
          cores = "0"
          """);

  @BeforeEach
  void start() throws Exception {
    assumeTrue(ThisUser.ID == 0, "only root can become another user");
    Files.setPosixFilePermissions(backend.file(""), PosixFilePermissions.fromString("rwxr-xr-x"));
    // The checkout may be out of the guest's reach.
    String built = RealBackend.CHECKOUT.resolve("cli/target").toString();
    backend
        .launch(
            "sh",
            "-c",
            "umask 022; cp -r --no-preserve=mode \"$0\"/daybook.jar \"$0\"/lib .",
            built)
        .result();
    backend.start();
  }

  @Test
  void aGuestGetsTheirOwnPastJobsAndTheirBanksUsage() throws Exception {
    String own = asGuest("submit", "--cwd=/", "false").strip();
    as(61_002, "submit", "--cwd=/", "true").result();
    backend.daybook("submit", "true").result();
    RealBackend.eventually()
        .until(
            () ->
                backend.client().call("job-list.job-stats", null).path("inactive_purged").asInt()
                    == 3);

    assertThat(as(61_001, "replay", "jobs", "--json").jsonLines())
        .map(job -> job.path("userid") + " " + job.path("result"))
        .containsExactly("61001 \"FAILED\"");
    assertThat(asGuest("why", own)).contains("exit code 1");
    assertThat(as(61_001, "usage", "--by", "bank,user", "--json").jsonLines())
        .map(row -> row.path("bank").asText() + " " + row.path("jobs"))
        .containsExactly("a 1", "a 1");
    assertThat(backend.daybook("usage", "--json").jsonLines()).hasSize(3);
    for (Launched refused : List.of(as(61_001, "tail"), as(61_002, "why", own))) {
      assertThat(refused.exitCode()).isOne();
      assertThat(refused.err()).containsPattern("daybook usage|another user's");
    }
  }

  @Test
  void aGuestHearsWhyTheirJobWaitsWithoutReadingTheJournal() throws Exception {

    String id = asGuest("submit", "--urgency=0", "true").strip();

    assertThat(asGuest("why", "last")).startsWith(id).contains("is SCHED");
  }

  @Test
  void aGuestIsNotToldToStartABackendThatIsDown() throws Exception {
    backend.terminate();

    Launched jobs = as(61_001, "jobs");

    assertThat(jobs.exitCode()).isOne();
    assertThat(jobs.err()).contains("ask whoever runs Daybook").doesNotContain("daybook serve");
  }

  private String asGuest(String... arguments) throws Exception {
    return as(61_001, arguments).result();
  }

  private Launched as(int userid, String... arguments) throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin/java").toString();
    List<String> command =
        new ArrayList<>(
            List.of("setpriv", "--reuid=" + userid, "--regid=" + userid, "--clear-groups"));
    command.addAll(List.of(java, "-XX:TieredStopAtLevel=1", "-jar", "daybook.jar"));
    command.addAll(List.of(arguments));
    return backend.launch(command.toArray(String[]::new));
  }
}
