package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the launcher says of a Java that will not do. */
class LauncherIT {
  @RegisterExtension final RealBackend sandbox = new RealBackend();

  @Test
  void thereIsNoJavaOnThePath() throws Exception {
    sandbox.launch("sh", "-c", "ln -s $(command -v readlink) $(command -v find) .").result();

    assertRefused("there is no java on PATH", "JAVA_HOME=", "PATH=" + sandbox.file(""));
  }

  @Test
  void javaHomeIsWrong() throws Exception {
    assertRefused("cannot run /none/bin/java", "JAVA_HOME=/none");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.8.0_452-b09", "11.0.27+6", "16+36"})
  void javaIsTooOld(String version) throws Exception {
    Path java = Files.createDirectory(sandbox.file("bin")).resolve("java");
    Files.writeString(java, "#!/bin/sh\necho 'openjdk full version \"" + version + "\"' >&2\n");
    Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));

    assertRefused(java + " is version " + version, "JAVA_HOME=" + sandbox.file(""));
  }

  private void assertRefused(String fault, String... variables) throws Exception {
    String command = "env \"$@\" DAYBOOK_CACHE=/dev/null \"$0\" jobs";
    List<String> words = new ArrayList<>(List.of("sh", "-c", command, RealBackend.LAUNCHER + ""));
    words.addAll(List.of(variables));
    Launched launcher = sandbox.launch(words.toArray(String[]::new));

    assertThat(launcher.exitCode()).isOne();
    assertThat(launcher.out()).isEmpty();
    assertThat(launcher.err())
        .hasLineCount(1)
        .startsWith("daybook: " + fault + "; install Java 17 or later");
  }
}
