package dev.daybook.replay.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.export.SacctExport;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.simulate.NodeCount;
import dev.daybook.replay.simulate.Simulator;
import dev.daybook.replay.simulate.Trace;
import dev.daybook.replay.usage.UsageKey;
import dev.daybook.scheduler.config.Config;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class SacctTest {
  private static final Path EXAMPLE = Path.of("../examples/slurm.sacct");
  private static final Path REAL = Path.of("../../shared/accounting/xdmod-pozidriv.sacct");
  private static final String HEADER =
      "JobID|User|Submit|Start|End|Elapsed|State|NCPUS|NNodes|ReqMem|NodeList|JobName\n";

  @TempDir Path dir;

  private static String row(String id, String life, String rest) {
    return id + "|ann|2026-06-01T00:00:00|" + life.replace("@", "2026-06-01T") + "|" + rest + "\n";
  }

  private static String row(String id) {
    return row(id, "@01:00:00|@02:00:00|01:00:00|COMPLETED", "4|1||n1|x");
  }

  @Test
  void aJobHasWhatItsRowAndItsStepsSay() throws IOException {
    Logs log = Logs.of(EXAMPLE);

    assertThat(
            log.show(
                "source_id",
                "user",
                "ncores",
                "ngpus",
                "nodelist",
                "exception_type",
                "waitstatus",
                "usage/max_rss_bytes"))
        .containsExactly(
            "101 ann 64 0 node[01-02] - 0 96636764160",
            "102 bob 8 2 gpu01 timeout 0 17179869184",
            "103_1 cho 4 0 node01 - 0 12884901888",
            "103_2 cho 4 0 node02 node-failure 0 -",
            "104 ann 32 0 node02 - 512 -",
            "105 bob 16 - - cancel - -");
    assertThat(log.warnings()).isEmpty();
    assertThat(log.show("userid", "R", "ranks", "priority", "expiration"))
        .as("nothing is invented")
        .containsOnly("- - - - -");
    assertThat(log.jobs().get(0).path("unknown").toString())
        .isEqualTo("[\"userid\",\"core_ids\",\"priority\"]");
  }

  static Stream<UnaryOperator<String>> savings() {
    return Stream.of(
        text -> "\uFEFFJobs of November\r\n\r\n" + text.replace("\n", "\r\n\r\n"),
        text -> text.replace("\n", "|\n"),
        text -> text.replace('|', '\t'),
        text -> text.replace('|', ';') + ";;;;\n",
        text -> text.replaceAll("[^|\n]*,[^|\n]*", "\"$0\"").replace('|', ','),
        text -> text.replaceAll("(\\d{4})-(\\d\\d)-(\\d\\d)T", "$1/$2/$3 "),
        text -> text + text,
        text ->
            text.lines().findFirst().orElseThrow().toLowerCase(Locale.ROOT)
                + "\n"
                + text.lines()
                    .skip(1)
                    .sorted(Comparator.reverseOrder())
                    .collect(Collectors.joining("\n")),
        text -> text.replaceAll("(?m)^([^|]*)\\|(.*)$", "$2|$1"));
  }

  @ParameterizedTest
  @MethodSource("savings")
  void aFileGivesTheSameJobsHoweverItWasSaved(UnaryOperator<String> save) throws IOException {
    Logs saved = Logs.of(dir, save.apply(Files.readString(EXAMPLE)));

    assertThat(saved.warnings()).isEmpty();
    assertThat(saved.jobs()).isEqualTo(Logs.of(EXAMPLE).jobs());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      value = {
        "JobID|User|Start|End|State > lacks the column(s) Submit, NCPUS",
        "JobID JobName Partition Account AllocCPUS State ExitCode > run sacct with -P",
        "7|ann|2026-06-01T00:00:00|4|COMPLETED|x > without --noheader"
      })
  void aFileThatCannotBeUsedSaysWhatToRun(String line, String advice) {
    assertThatThrownBy(() -> Logs.of(dir, line)).hasMessageContaining(advice);
  }

  @Test
  void aDateThatCouldBeReadTwoWaysIsRefused() {
    assertThatThrownBy(() -> Logs.of(dir, HEADER + row("1").replace("2026-06-01T", "06/01/2026 ")))
        .hasMessageContainingAll(":2", "Submit", "year first");
  }

  @Test
  void eachBadRowIsNamedAndCounted() throws IOException {
    Logs log =
        Logs.of(
            dir,
            HEADER
                + row("1")
                + "2|ann|cut\n"
                + row("3").replace("COMPLETED", "FINE")
                + row("4").replace("|n1|", "|n[|")
                + row("9.batch")
                + row("5"));

    assertThat(log.show("source_id")).containsExactly("1", "5");
    assertThat(String.join("\n", log.warnings()))
        .contains(
            ":3: left out: it has 3 fields",
            ":4: left out: State",
            ":5: left out: expected a hostlist",
            ":6: left out: it is a step of job 9",
            "4 row(s) were left out");
  }

  @Test
  void oddValuesMeanWhatTheyDoToSlurm() throws IOException {
    String ran = "@01:00:00|@02:00:00|01:00:00|COMPLETED";
    Logs log =
        Logs.of(
            dir,
            HEADER
                + row("1", ran, "4|2|1.5Gn|n[1-2]|a|b")
                + row("2", ran, "4|1|3000Mc|n1|\"quoted\"")
                + row("3", ran, "2K|1|2147486648Mn|n1|x")
                + row("4", "@01:00:00|@01:00:00|00:10:00|RUNNING", "1|1|0?|n1|x")
                + row(
                    "5_[1-5:2%2]",
                    "Unknown|@00:00:00|00:00:00|PENDING", "1|0.00K||None assigned|x"));

    assertThat(log.warnings()).isEmpty();
    assertThat(log.show("source_id", "name", "ncores", "memory_bytes", "state"))
        .containsExactly(
            "1 a|b 4 " + (3L << 30) + " 64",
            "2 \"quoted\" 4 " + (12_000L << 20) + " 64",
            "3 x 2048 " + ((2048 * 3000L) << 20) + " 64",
            "4 x 1 - 16",
            "5_1 x 1 - 8",
            "5_3 x 1 - 8",
            "5_5 x 1 - 8");
  }

  @Test
  void aJobIsChargedItsElapsedTimeWhateverItsStartAndEndSay() throws IOException {
    for (String life :
        List.of(
            "@01:00:00|@09:00:00|02:00:00|COMPLETED",
            "@01:00:00|@02:00:00|02:00:00|COMPLETED",
            "@01:00:00|Unknown|02:00:00|RUNNING")) {
      assertThat(
              Logs.of(dir, HEADER + row("1", life, "4|1||n1|x"))
                  .usage()
                  .get(0)
                  .path("core_hours")
                  .asDouble())
          .as(life)
          .isEqualTo(8);
    }
  }

  @Test
  void aJobThatTwoMonthsFilesBothHaveCountsOnceAsItEnded() throws IOException {
    Files.writeString(
        dir.resolve("may"),
        HEADER
            + row("1", "@01:00:00|Unknown|00:10:00|RUNNING", "4|1||n1|x")
            + row("2", "Unknown|Unknown|00:00:00|PENDING", "4|1|||x"));
    Files.writeString(dir.resolve("june"), HEADER + row("1") + row("2"));

    assertThat(Logs.of(dir).show("source_id", "success")).containsExactly("1 true", "2 true");
  }

  @Test
  void jobsThatAReadingPurgesAreStillListedAndFound() throws IOException {
    Logs log =
        Logs.of(
            dir,
            HEADER
                + row("7_[0-2999]")
                + row("8", "@03:00:00|@04:00:00|01:00:00|COMPLETED", "4|1||n1|x"));
    History.Scene end = log.history().at(Until.END);

    assertThat(end.select(job -> true).size()).isEqualTo(3001);
    assertThat(end.state().purged()).isPositive();
    assertThat(end.find(log.history().origin().idsOf().apply("7_3").get(0)))
        .map(Job::result)
        .hasValue(JobResult.COMPLETED);
  }

  @Test
  void aRealSitesTotalsEqualASumOverItsRows() throws IOException {
    assumeTrue(Files.exists(REAL), "Open XDMoD's reference data is not at " + REAL);
    Map<String, Long> coreSeconds = new HashMap<>();
    Map<String, Long> jobs = new HashMap<>();
    for (String line : Files.readAllLines(REAL)) {
      String[] field = line.split("\\|", -1);
      String[] days = ("0-" + field[14]).split("-", -1);
      long seconds =
          86_400L * Long.parseLong(days[days.length - 2])
              + LocalTime.parse(days[days.length - 1]).toSecondOfDay();
      coreSeconds.merge(field[8] + " " + field[5], seconds * Long.parseLong(field[18]), Long::sum);
      jobs.merge(field[8] + " " + field[5], 1L, Long::sum);
    }

    List<ObjectNode> rows = Logs.of(REAL).usage(UsageKey.USER, UsageKey.BANK);

    Function<JsonNode, String> key =
        row -> row.path("user").asText() + " " + row.path("bank").asText();
    assertThat(
            rows.stream()
                .collect(
                    Collectors.toMap(
                        key, row -> Math.round(3600 * row.path("core_hours").asDouble()))))
        .isEqualTo(coreSeconds);
    assertThat(rows.stream().collect(Collectors.toMap(key, row -> row.path("jobs").asLong())))
        .isEqualTo(jobs);
  }

  @Test
  void whatIsWrittenForXdmodReadsBackToTheSameTotals() throws IOException {
    Logs original = Logs.of(EXAMPLE);
    StringWriter lines = new StringWriter();

    SacctExport.write(original.history(), Until.END, Timestamp.EPOCH, Timestamp.NEVER, lines);

    assertThat(lines.toString().lines())
        .hasSize(6)
        .allMatch(line -> line.split("\\|", -1).length == 26);
    UnaryOperator<ObjectNode> withoutEfficiency =
        row -> row.without(List.of("cpu_efficiency", "memory_efficiency"));
    assertThat(
            Logs.of(dir, lines.toString())
                .usage(UsageKey.USER, UsageKey.BANK, UsageKey.NODE)
                .stream()
                .map(withoutEfficiency))
        .isEqualTo(
            original.usage(UsageKey.USER, UsageKey.BANK, UsageKey.NODE).stream()
                .map(withoutEfficiency)
                .toList());
  }

  @Test
  void aWhatIfRunsOnTheHostsThatTheLogShowsOrOnFewer() throws IOException {
    String ran = "@00:00:00|@01:00:00|01:00:00|COMPLETED";
    Path file =
        Files.writeString(
            dir.resolve("log"), HEADER + row("1", ran, "4|1||n1|x") + row("2", ran, "4|1||n2|x"));
    Trace trace = Trace.read(file, warning -> {}, (seq, total) -> {});
    Config inferred = Simulator.configFor(trace, null, null);
    Function<Config, JsonNode> run =
        config -> new Simulator(trace, config, Map.of(), record -> {}).run(done -> {});

    assertThat(run.apply(inferred).path("mean_wait").asDouble()).isZero();
    assertThat(run.apply(NodeCount.parse("+2").applyTo(inferred)).path("utilization").asDouble())
        .isEqualTo(0.5);
    JsonNode smaller = run.apply(NodeCount.parse("-1").applyTo(inferred));
    assertThat(smaller.path("max_wait").asDouble()).isEqualTo(3600);
    assertThat(smaller.at("/actual/utilization").asDouble()).isOne();
  }

  @Test
  void aTraceInTheStandardWorkloadFormatIsAHistoryToo() throws IOException {
    Logs log =
        Logs.of(
            dir,
            "; UnixStartTime: 1000000000\n1 0 10 1800 4 900 -1 4 3600 -1 1 7 2 -1 1 -1 -1 -1\n2 5 -1 3600 2 -1 -1 -1 -1 -1 0 7 2 -1 1 -1 -1 -1\n");

    JsonNode row = log.usage(UsageKey.USER).get(0);
    assertThat(row.toString())
        .contains(
            "\"user\":\"7\"",
            "\"failed\":1",
            "\"core_hours\":4.0",
            "\"mean_wait\":10.0",
            "\"cpu_efficiency\":0.5");
  }
}
