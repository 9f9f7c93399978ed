package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.daybook.testing.ThisUser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The command line, run by a real other user. */
class GuestIT {
  @RegisterExtension
  final RealBackend backend =
      new RealBackend(
          """
          access.allow-guest-user = true
          [[resource.config]]
          hosts = "node0"
          cores = "0"
          """);

  @Test
  void aGuestHearsWhyTheirJobWaitsWithoutReadingTheJournal() throws Exception {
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

    String id = asGuest("submit", "--urgency=0", "true").strip();

    assertThat(asGuest("why", "last")).startsWith(id).contains("is SCHED");
  }

  private String asGuest(String... arguments) throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin/java").toString();
    List<String> command =
        new ArrayList<>(List.of("setpriv", "--reuid=61001", "--regid=61001", "--clear-groups"));
    command.addAll(List.of(java, "-XX:TieredStopAtLevel=1", "-jar", "daybook.jar"));
    command.addAll(List.of(arguments));
    return backend.launch(command.toArray(String[]::new)).result();
  }
}
