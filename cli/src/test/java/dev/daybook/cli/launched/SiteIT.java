package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.daybook.testing.ThisUser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Boots a multi-user Flux system instance on three hosts, with the release archive installed, and
 * runs a story on it. Those that run under both job managers expect the same of each.
 */
class SiteIT {
  private static final Path STORIES = Path.of("src/test/resources/site").toAbsolutePath();
  private static final String RELEASE = System.getProperty("release", "");

  private static @Nullable Path installed;

  @BeforeAll
  static void install() throws Exception {
    assumeTrue(!RELEASE.isEmpty(), "-Dquick makes no archive");
    assumeTrue(ThisUser.ID == 0, "only root can make the hosts");
    for (String program : List.of("flux", "munged", "ip")) {
      assumeTrue(Programs.isOnPath(program), program + " is not on PATH");
    }
    assumeTrue(
        succeeds("flux", "python", "-c", "import flux.security"), "this Flux has no flux-security");
    // Each host has a /tmp of its own, and must see the release all the same.
    installed = Files.createTempDirectory(Path.of("/var/cache"), "daybook");
    assertThat(
            succeeds(
                "tar",
                "-xpzf",
                "target/" + RELEASE + ".tar.gz",
                "--strip-components=1",
                "-C",
                installed.toString()))
        .isTrue();
    Files.setPosixFilePermissions(installed, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  @AfterAll
  static void remove() throws Exception {
    assertThat(installed == null || succeeds("rm", "-r", installed.toString())).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "rules, stock", "rules, daybook",
    "scripts, stock", "scripts, daybook",
    "faults, stock", "faults, daybook",
    "switching, both", "users, daybook"
  })
  void theStoryHolds(String story, String jobManager, @TempDir Path dir) throws Exception {
    Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxr-xr-x"));
    Path log = dir.resolve("story.log");
    ProcessBuilder builder =
        new ProcessBuilder(
                "timeout", "10m", "bash", STORIES.resolve(story + ".sh").toString(), jobManager)
            .directory(dir.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().put("HC_DIR", dir.toString());
    builder.environment().put("DAYBOOK_HOME", installed.toString());

    Process process = builder.start();
    process.getOutputStream().close();

    int code = process.waitFor();
    assertThat(code).as("%s", Files.readString(log)).isZero();
  }

  private static boolean succeeds(String... command) throws Exception {
    return new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start()
            .waitFor()
        == 0;
  }
}
