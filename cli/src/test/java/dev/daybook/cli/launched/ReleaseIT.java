package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The archive, unpacked outside the checkout. */
@EnabledIfSystemProperty(
    named = "release",
    matches = ".+",
    disabledReason = "-Dquick makes no archive")
class ReleaseIT {
  private static final String NAME = System.getProperty("release");

  private static final String INSTALL =
      """
      mkdir 'an opt' home
      (umask 077; tar -xpzf "$0" -C 'an opt')
      chmod -R a-w 'an opt'
      chmod a+rx . 'an opt'
      chmod a+rwx home
      ln -s "an opt/$1" release
      ln -s release/bin/daybook daybook
      """;

  @RegisterExtension final RealBackend sandbox = new RealBackend();

  @BeforeEach
  void install() throws Exception {
    Path archive = Path.of("target", NAME + ".tar.gz").toAbsolutePath();
    sandbox.launch("sh", "-ec", INSTALL, archive.toString(), NAME).result();
  }

  @AfterEach
  void allowRemoval() throws Exception {
    sandbox.launch("chmod", "-R", "u+w", "an opt").result();
  }

  @Test
  void anOrdinaryUserRunsAJobThroughALinkToAReadOnlyDirectoryWithNoCompiler() throws Exception {
    Launched serve = daybook("serve --config release/etc/daybook.toml").awaitOutput("ready");
    Launched run = daybook("run echo hello");
    assertThat(run.result()).isEqualTo("hello\n");
    Launched replay = daybook("replay jobs home/state");
    assertThat(replay.result()).containsPattern("(?i)echo .*completed");
    serve.process().destroy();

    assertThat(serve.result()).hasLineCount(1);
    assertThat(serve.err() + run.err() + replay.err()).isEmpty();
  }

  @Test
  void itHasManPagesCompletionAndANoticeForEveryLibrary() throws Exception {
    assertThat(sandbox.file("release/share/man/man1/daybook-journal-backup.1"))
        .content()
        .contains(".SH EXAMPLES\n.nf\ndaybook journal backup ", "\\fB\\-\\-state\\fR=\\fIDIR\\fR");

    String completion =
        """
        source release/share/bash-completion/completions/daybook
        COMP_LINE='daybook replay jobs --at-s' COMP_WORDS=($COMP_LINE) COMP_CWORD=3
        _complete_daybook; echo "${COMPREPLY[@]}"
        """;
    assertThat(sandbox.launch("bash", "-c", completion).result()).isEqualTo("--at-seq\n");

    String noticed = String.join("|", find("`(\\S+-)\\*`", "licenses/README.md"));
    try (Stream<Path> jars = Files.list(sandbox.file("release/lib"))) {
      assertThat(jars.map(jar -> jar.getFileName().toString()))
          .isNotEmpty()
          .allMatch(
              jar ->
                  jar.replaceFirst("^lib(?:org_apache_)?(netty|ratis)_", "$1-")
                      .matches("(daybook-|" + noticed + ").*"),
              "has a notice");
    }
  }

  /** On only the modules that the manual asks for, and never as root. */
  private Launched daybook(String line) throws IOException {
    List<String> command = new ArrayList<>();
    if (ThisUser.ID == 0) {
      command.addAll(List.of("setpriv", "--reuid=61001", "--regid=61001", "--clear-groups"));
    }
    String modules = find("--add-modules (\\S+)", "docs/install.md").get(0);
    command.addAll(
        List.of(
            "env",
            "JAVA_HOME=" + System.getProperty("java.home"),
            "DAYBOOK_JAVA_OPTS=" + RealBackend.JAVA_OPTIONS + " --limit-modules " + modules,
            "DAYBOOK_CACHE=/dev/null",
            "DAYBOOK_STATE=" + sandbox.file("home/state"),
            "./daybook"));
    command.addAll(List.of(line.split(" ", -1)));
    return sandbox.launch(command.toArray(String[]::new));
  }

  private List<String> find(String regex, String file) throws IOException {
    String text = Files.readString(sandbox.file("release/" + file));
    List<String> found =
        Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
    assertThat(found).isNotEmpty();
    return found;
  }
}
