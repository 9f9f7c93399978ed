package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.replay.export.Sqlite;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs the accounting page of the manual as a reader would, in a checkout's examples. */
class RecipesIT {
  private static final Pattern BLOCK = Pattern.compile("(?s)```(\\w+)\n(.*?)```");

  @RegisterExtension final RealBackend backend = new RealBackend();

  @Test
  void everyRecipeRunsAndPrintsWhatThePageShows() throws Exception {
    Files.createSymbolicLink(backend.file("examples"), RealBackend.CHECKOUT.resolve("examples"));
    backend.start();
    backend.eventlogUntilInactive(backend.submit(TestJob.shell("true")));
    int queries = 0;
    for (MatchResult block :
        BLOCK
            .matcher(Files.readString(RealBackend.CHECKOUT.resolve("docs/accounting.md")))
            .results()
            .toList()) {
      String text = block.group(2);
      switch (block.group(1)) {
        case "sh" -> run(text);
        case "console" ->
            assertThat(run(text.lines().findFirst().orElseThrow().substring(2)))
                .isEqualTo(text.substring(text.indexOf('\n') + 1));
        case "sql" -> {
          assertThat(hasRows(text)).as(text).isTrue();
          queries++;
        }
        default -> {}
      }
    }
    assertThat(queries).isEqualTo(5);
  }

  private String run(String script) throws Exception {
    return backend
        .launch(
            "sh",
            "-ec",
            "export TZ=UTC PATH=\"$0:$PATH\"\n" + script,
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
