package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class ClassArchiveIT {
  /** A release of empty jars, and a Java that prints its arguments and counts its archives. */
  private static final String INSTALL =
      """
      mkdir -p release/lib jdk/bin
      cp -r "$0/bin" "$0/libexec" release
      touch release/daybook.jar release/lib/backend.jar
      ln -s release/bin/daybook link
      cat >jdk/bin/java <<END
      #!/bin/sh
      case "\\$*" in
        *-Xshare:dump*) echo >>"$PWD/dumps"; [ ! -e "$PWD/broken" ] && echo classes >archive ;;
        *) echo "\\$*" ;;
      esac
      END
      chmod +x jdk/bin/java
      """;

  private static final String USED = "-XX:SharedArchiveFile=";

  @RegisterExtension final RealBackend backend = new RealBackend();

  @BeforeEach
  void install() throws Exception {
    backend.launch("sh", "-ec", INSTALL, RealBackend.CHECKOUT.toString()).result();
  }

  @Test
  void aCommandTakesItsClassesFromTheArchiveAndLoadsNoHeavyLibrary() throws Exception {
    backend.start();

    for (String command : List.of("submit true", "jobs -a")) {
      String logged = "DAYBOOK_JAVA_OPTS=-Xlog:class+load \"$0\" " + command;
      Launched run = backend.launch("sh", "-c", logged, RealBackend.LAUNCHER.toString());

      assertThat(run.result())
          .contains(".protocol.Frames source: shared objects file")
          .doesNotContain(
              "ObjectMapper ", "$Model$CommandSpec ", " org.slf4j.", " io.netty.", " net.openhft.");
      assertThat(run.err()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "submit echo serve it, true",
    "--state serve jobs, true",
    "--debug --state d serve, false"
  })
  void onlyTheSubcommandDecidesHowJavaIsTuned(String line, boolean asClient) throws Exception {
    String command = "JAVA_HOME=$PWD/jdk DAYBOOK_CACHE=/dev/null ./link " + line;
    String options = backend.launch("sh", "-c", command).result();
    assertThat(options.contains("-XX:-UsePerfData")).isEqualTo(asClient);
  }

  @Test
  void commandsStartedTogetherMakeOneArchive() throws Exception {
    List<Launched> commands = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      commands.add(command());
    }
    for (Launched command : commands) {
      command.result();
    }
    awaitArchive();

    assertThat(command().result()).contains(USED + archives().get(0));
    assertThat(Files.readAllLines(backend.file("dumps"))).hasSize(1);
  }

  @Test
  void anUpgradeOfAJarOrOfJavaReplacesTheArchiveEvenIfItKeepsTheFilesTime() throws Exception {
    command().result();
    awaitArchive();

    for (String file : List.of("release/lib/backend.jar", "jdk/bin/java")) {
      List<Path> before = archives();
      backend.launch("sh", "-ec", "cp -p $0 new; mv new $0", file).result();

      assertThat(command().result()).doesNotContain(USED);
      RealBackend.eventually().until(() -> !archives().equals(before));
      awaitArchive();
      assertThat(command().result()).contains(USED);
    }
  }

  @Test
  void anArchiveThatOthersCouldHaveWrittenIsNotUsed() throws Exception {
    command().result();
    awaitArchive();
    Path cache = backend.file("cache");

    Files.setPosixFilePermissions(cache, PosixFilePermissions.fromString("rwxrwx---"));
    assertThat(command().result()).doesNotContain(USED);
    Files.setPosixFilePermissions(cache, PosixFilePermissions.fromString("rwx------"));

    Path moved = Files.move(cache, backend.file("moved"));
    Files.createSymbolicLink(cache, moved);
    assertThat(command().result()).doesNotContain(USED);
    Files.delete(cache);
    Files.move(moved, cache);
    assertThat(command().result()).contains(USED);

    assumeTrue(Files.getAttribute(cache, "unix:uid").equals(0), "only root can give files away");
    Files.setAttribute(cache, "unix:uid", 65534);
    assertThat(command().result()).doesNotContain(USED);
  }

  @Test
  void aFailureToMakeTheArchiveIsSilentAndIsNotRepeated() throws Exception {
    Files.createFile(backend.file("broken"));
    command().result();
    awaitArchive();

    Launched next = command();
    assertThat(next.result()).doesNotContain(USED);
    assertThat(next.err()).isEmpty();
    awaitArchive();
    assertThat(Files.readAllLines(backend.file("dumps"))).hasSize(1);
  }

  private Launched command() throws IOException {
    return backend.launch(
        "env",
        "JAVA_HOME=" + backend.file("jdk"),
        "DAYBOOK_CACHE=" + backend.file("cache"),
        "./link",
        "jobs");
  }

  private void awaitArchive() {
    RealBackend.eventually().until(() -> archives().size() == 1 && backend.processes().isEmpty());
  }

  private List<Path> archives() throws IOException {
    return archivesIn(backend.file("cache"));
  }

  static List<Path> archivesIn(Path cache) throws IOException {
    try (Stream<Path> files = Files.list(cache)) {
      return files.filter(file -> file.toString().endsWith(".jsa")).toList();
    }
  }
}
