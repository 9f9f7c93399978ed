package dev.daybook.replay.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.replay.usage.UsageKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server is two hours ahead of UTC, and time 0 of each story is its 2026-06-01 12:00. */
class PbsTest {
  private static final long NOON = 1_780_308_000;

  @TempDir Path dir;

  /** In the values, {@code @N} is N minutes after noon. */
  private static String record(int minute, String typeAndId, String values) {
    return DateTimeFormatter.ofPattern("MM/dd/uuuu HH:mm:ss", Locale.ROOT)
            .format(LocalDateTime.of(2026, 6, 1, 12, 0).plusMinutes(minute))
        + ";"
        + typeAndId
        + ";"
        + Pattern.compile("@(\\d+)")
            .matcher(values)
            .replaceAll(at -> Long.toString(NOON + 60 * Long.parseLong(at.group(1))))
        + "\n";
  }

  @Test
  void aRoutedJobThatIsRunAgainIsTwoAttempts() throws IOException {
    String job =
        "user=ann account=\"a b\" jobname=x=y ctime=@0 etime=@0 Resource_List.ncpus=14 Resource_List.ngpus=2 Resource_List.mem=1gb ";
    String placed =
        job + "queue=work exec_host=n2/0*13+n1/5 exec_vnode=(n2:ncpus=13)+(n1:ncpus=1) ";
    Files.writeString(
        dir.resolve("20260601"),
        record(0, "Q;7.s", job + "queue=route")
            + record(0, "Q;7.s", job + "queue=work")
            + record(10, "S;7.s", placed + "start=@10")
            + record(40, "R;7.s", placed + "start=@10 end=@40 Exit_status=-11")
            + record(41, "L;license", "floating license hour:0"));
    Files.createFile(dir.resolve("20260602"));
    Files.writeString(
        dir.resolve("20260603"),
        record(60, "S;7.s", placed + "start=@60")
            + record(70, "z;7.s", "")
            + record(100, "r;7.s", "")
            + record(
                120,
                "E;7.s",
                placed
                    + "start=@60 end=@120 Exit_status=0 resources_used.cput=01:00:00 resources_used.mem=2048kb"));

    Logs log = Logs.of(dir);

    assertThat(log.warnings()).isEmpty();
    assertThat(
            log.show(
                "source_id",
                "bank",
                "name",
                "queue",
                "ncores",
                "ngpus",
                "exception_type",
                "usage/max_rss_bytes"))
        .containsExactly("7.s a b x=y work 14 2 requeue -", "7.s a b x=y work 14 2 - 2097152");
    assertThat(log.usage(UsageKey.NODE))
        .map(
            row ->
                row.path("node").asText()
                    + " "
                    + row.path("core_hours")
                    + " "
                    + row.path("mean_wait"))
        .containsExactly("n2 13.0 900.0", "n1 1.0 900.0");
    assertThat(log.history().origin().idsOf().apply("7")).hasSize(2);
  }

  @Test
  void torqueSaysLessAndNumbersItsFailuresItsOwnWay() throws IOException {
    String placed =
        "user=bob queue=q exec_host=h/7+h/6+g/0-3 Resource_List.walltime=01:00:00 start=@5";
    Logs log =
        Logs.of(
            dir,
            record(0, "Q;1.s", "queue=q")
                + record(1, "Q;2[].s", "queue=q")
                + record(2, "Q;3.s", "queue=q")
                + record(5, "S;1.s", placed)
                + record(6, "D;3.s", "requestor=root@s")
                + record(7, "D;1.s", "requestor=bob@s")
                + record(7, "E;1.s", placed + " end=@7 Exit_status=271")
                + record(65, "E;2[4].s", placed + " end=@65 Exit_status=-11"));

    assertThat(log.show("source_id", "user", "ncores", "exception_type", "waitstatus"))
        .containsExactly(
            "1.s bob 6 cancel 15", "3.s (unknown) - cancel -", "2[4].s bob 6 timeout -");
    assertThat(log.jobs().get(1).path("t_inactive").asLong()).isEqualTo(NOON + 360);
    assertThat(log.usage(UsageKey.USER).get(0).path("mean_wait").asDouble())
        .as("of the one whose wait is known")
        .isEqualTo(300);
  }

  @Test
  void aBadRecordAndAJobWithNoEndAreNamed() throws IOException {
    String started = "user=ann ctime=@0 start=@0 exec_host=h/0 Resource_List.walltime=01:00:00";
    Logs log =
        Logs.of(
            dir,
            record(0, "S;1.s", started)
                + "garbage\n"
                + record(1, "E;2.s", started)
                + record(9000, "E;3.s", started + " end=@9000 Exit_status=0"));

    assertThat(log.show("source_id")).containsExactly("3.s");
    assertThat(String.join("\n", log.warnings()))
        .contains(
            ":1: left out: job 1.s has no end record",
            ":2: left out",
            ":3: left out: it has no Exit_status",
            "3 row(s)");
  }
}
