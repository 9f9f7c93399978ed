package dev.daybook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest extends CommandFixture {
  @TempDir Path files;

  @BeforeEach
  void simulateTwoJobs() throws IOException {
    Path trace =
        Files.writeString(
            files.resolve("t.swf"),
            """
            ; MaxProcs: 4
            1   0 0 100 3 -1 -1 3 100 -1 1 1 1 -1 -1 -1 -1 -1
            2 500 0 100 4 -1 -1 4 200 -1 1 2 1 -1 -1 -1 -1 -1
            """);
    daybook("replay simulate " + trace + " -o " + files.resolve("state"));
  }

  @Test
  void thePageCoversThePeriodAskedFor() {
    assertThat(report("page.html", "")).contains("2 jobs");
    assertThat(files.resolve("page.html")).content().startsWith("<!doctype html>");
    assertThat(report("page.html", " --since 946685000")).contains("1 job");
    assertThat(report("page.html", " --until 946685000")).contains("1 job");
    assertThat(report("page.html", " --since -1h --until -2h")).contains("--since is after");
  }

  @Test
  void thePageIsNeverWrittenInsideTheSource() throws IOException {
    Files.createSymbolicLink(files.resolve("link"), files.resolve("state"));
    assertThat(report("state/page.html", "")).contains("would change SOURCE");
    assertThat(report("link/page.html", "")).contains("would change SOURCE");
    assertThat(report("nowhere/page.html", "")).contains("a directory that exists");
    assertThat(files.resolve("state/page.html")).doesNotExist();
  }

  private String report(String page, String options) {
    return daybook(
            "replay report " + files.resolve("state") + " -o " + files.resolve(page) + options)
        .err();
  }
}
