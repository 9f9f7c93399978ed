package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.replay.export.Sqlite;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Follows the guides as their readers would, beside a backend for this host. */
class GuidesIT {
  private static final Pattern BLOCK = Pattern.compile("(?s)```(\\w+)\n(.*?)```");
  private static final Pattern PROMPTED = Pattern.compile("(?m)^\\$ (.*)\n((?:[^$].*\n)*)");

  @RegisterExtension
  final RealBackend backend =
      new RealBackend("[[resource.config]]\nhosts = 'here'\ncores = '0-1'\nmemory = '4G'\n");

  @BeforeEach
  void start() throws IOException {
    Files.createSymbolicLink(backend.file("examples"), RealBackend.CHECKOUT.resolve("examples"));
    backend.start();
  }

  @Test
  void runningJobs() throws Exception {
    assertThat(follow("guides/running-jobs.md", "guides/coming-from-slurm.md"))
        .contains(
            "task 1",
            "hello\n",
            "/etc/passwd",
            "some failed",
            "part 3",
            "held",
            "hello from hello");
  }

  @Test
  void runningAMachine() throws Exception {
    assertThat(follow("guides/one-machine.md", "guides/alerts.md"))
        .contains("kernel upgrade", "ready");
  }

  @Test
  void findingOutWhatHappened() throws Exception {
    backend.eventlogUntilInactive(backend.submit(TestJob.shell("true")));
    assertThat(follow("guides/post-mortems.md", "guides/accounting.md", "usage.md"))
        .contains("root cause", "CORE-HOURS");
    assertThat(backend.file("incident.html")).isNotEmptyFile();
  }

  /** Returns all that the commands printed. */
  private String follow(String... pages) throws Exception {
    StringBuilder printed = new StringBuilder();
    for (String page : pages) {
      String text = Files.readString(RealBackend.CHECKOUT.resolve("docs").resolve(page));
      for (MatchResult block : BLOCK.matcher(text).results().toList()) {
        switch (block.group(1)) {
          case "sh" -> printed.append(run(block.group(2)));
          case "console" -> printed.append(runAndCompare(block.group(2)));
          case "sql" -> assertThat(hasRows(block.group(2))).as(block.group(2)).isTrue();
          default -> {}
        }
      }
    }
    return printed.toString();
  }

  /** Three dots stand for any text. */
  private String runAndCompare(String session) throws Exception {
    StringBuilder printed = new StringBuilder();
    for (MatchResult command : PROMPTED.matcher(session).results().toList()) {
      String shown =
          Stream.of(command.group(2).split("\\.\\.\\.\n?", -1))
              .map(Pattern::quote)
              .collect(Collectors.joining(".*"));
      String output = run(command.group(1));
      assertThat(output).matches(Pattern.compile(shown, Pattern.DOTALL));
      printed.append(output);
    }
    return printed.toString();
  }

  private String run(String script) throws Exception {
    return backend
        .launch(
            "sh",
            "-ec",
            "export TZ=UTC LC_ALL=C.UTF-8 PATH=\"$0:$PATH\"\nexec </dev/null\n" + script,
            RealBackend.LAUNCHER.getParent().toString())
        .result();
  }

  private boolean hasRows(String query) throws SQLException {
    try (Connection database = Sqlite.open(backend.file("slurm.db"), true);
        Statement statement = database.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      return rows.next();
    }
  }
}
