package dev.daybook.replay.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.resource.NodeState;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are old, damaged, oddly packed, or of something else. */
class FluxFilesTest {
  private static final String START =
      """
      1.0 submit userid=7 urgency=16 flags=0 version=1
      1.1 validate
      1.2 depend
      1.3 priority priority=16
      """;
  private static final String R =
      """
      {"version":1,"execution":{"R_lite":[{"rank":"0","children":{"core":"0"}}],"nodelist":["n0"]}}""";
  private static final String JOBSPEC =
      """
      {"version":1,"resources":[{"type":"node","count":2,"with":[{"type":"socket","count":2,"with":[
      {"type":"slot","count":1,"label":"t","with":[{"type":"core","count":{"min":3}}]}]}]}],
      "tasks":[{"command":["/bin/app"]}],"attributes":{"system":{"environment":{"KEY":"hunter2"}}}}""";
  private static final String RAN = START + "2.0 alloc\n3.0 finish status=0\n5.0 free\n6.0 clean\n";

  private final Path dir;

  FluxFilesTest(@TempDir Path dir) {
    this.dir = dir;
  }

  private Imported file(String name, String text) throws IOException {
    return Imported.from(Files.writeString(dir.resolve(name), text));
  }

  /** A dump of jobs 1, 2 and so on, all on the same core. An empty log is left out. */
  private Imported dump(String... logs) throws IOException {
    Map<String, String> members = new TreeMap<>(Map.of("resource/R", R));
    for (int i = 0; i < logs.length; i++) {
      String job = "job/0000/0000/0000/000" + (i + 1) + "/";
      members.putAll(Map.of(job + "R", R, job + "jobspec", JOBSPEC));
      if (!logs[i].isEmpty()) {
        members.put(
            job + "eventlog",
            logs[i].lines().map(FluxFilesTest::asJson).collect(Collectors.joining("\n")));
      }
    }
    try (TarArchiveOutputStream tar =
        new TarArchiveOutputStream(Files.newOutputStream(dir.resolve("dump")))) {
      for (Map.Entry<String, String> member : members.entrySet()) {
        TarArchiveEntry entry = new TarArchiveEntry(member.getKey());
        entry.setSize(member.getValue().length());
        tar.putArchiveEntry(entry);
        tar.write(member.getValue().getBytes(UTF_8));
        tar.closeArchiveEntry();
      }
    }
    return Imported.from(dir.resolve("dump"));
  }

  private static String asJson(String line) {
    List<String> words = List.of(line.split(" ", -1));
    String context =
        words.stream()
            .skip(2)
            .map(pair -> "\"" + pair.replace("=", "\":"))
            .collect(Collectors.joining(","));
    return "{\"timestamp\":%s,\"name\":\"%s\",\"context\":{%s}}"
        .formatted(words.get(0), words.get(1), context);
  }

  private static List<String> events(Job job) {
    return job.eventlog().stream().map(logged -> logged.event().eventName()).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"gz", "bzip2", "xz"})
  void aDumpIsReadHoweverItIsCompressed(String compression) throws IOException {
    dump(RAN);
    Path packed = dir.resolve("notes.txt");
    try (OutputStream out =
        new CompressorStreamFactory()
            .createCompressorOutputStream(compression, Files.newOutputStream(packed))) {
      Files.copy(dir.resolve("dump"), out);
    }
    assertThat(Imported.from(packed).jobs()).map(Job::result).containsExactly(JobResult.COMPLETED);
  }

  @Test
  void aJobWhoseEventlogIsCutShortOrMissingIsNamedAndTheRestLoad() throws IOException {
    Imported imported =
        dump("", START + "2.0 alloc x=", START + "1.5 alloc", START + "2.0 clean", RAN);
    assertThat(imported.jobs()).map(job -> job.id().value()).containsExactly(5L);
    assertThat(imported.warnings())
        .hasSize(4)
        .anyMatch(text -> text.endsWith("job ƒ2 is left out: it has no eventlog"))
        .anyMatch(text -> text.contains("0002/eventlog:5: job ƒ3 is left out: not valid JSON"))
        .anyMatch(
            text -> text.contains("0003/eventlog:5: job ƒ4 is left out: its eventlog is cut short"))
        .anyMatch(
            text ->
                text.endsWith(
                    "0004/eventlog:5: job ƒ5 is left out: clean cannot happen in state SCHED"));
  }

  @Test
  void anArchiveThatIsCutShortIsReadAsFarAsItGoes() throws IOException {
    byte[] whole = Files.readAllBytes(Imported.instance("backfill").resolve("dump.tgz"));
    Imported imported =
        Imported.from(Files.write(dir.resolve("half"), Arrays.copyOf(whole, whole.length / 2)));
    assertThat(imported.jobs()).hasSizeBetween(50, 200);
    assertThat(imported.warnings().get(0)).contains("read as far as it could be");
  }

  @Test
  void coresThatAreGivenBeforeTheirFreeIsLoggedChangeNoTime() throws IOException {
    Imported imported = dump(RAN, START + "4.0 alloc");
    assertThat(imported.warnings()).isEmpty();
    assertThat(imported.jobs().get(0).entered(JobState.INACTIVE)).isEqualTo(Timestamp.ofSeconds(6));
    assertThat(events(imported.jobs().get(0))).endsWith("finish", "displace", "free", "clean");
    assertThat(imported.jobs().get(1).entered(JobState.RUN)).isEqualTo(Timestamp.ofSeconds(4));
    assertThat(imported.end().resources().node(0).jobs()).containsExactly(new JobId(2));
  }

  @Test
  void jobsThatTrulySharedACoreBothKeepTheirR() throws IOException {
    Imported imported = dump(RAN, START + "2.5 alloc");
    assertThat(imported.jobs())
        .map(job -> job.resources().summary())
        .containsExactly("rank0/core0", "rank0/core0");
    assertThat(imported.jobs().get(0).result()).isEqualTo(JobResult.COMPLETED);
    assertThat(imported.warnings()).isEmpty();
  }

  @Test
  void aJobspecThatDaybookWouldRefuseGivesItsTotalsButNeverItsEnvironment() throws IOException {
    Job job =
        dump(START
                + "2.0 jobspec-update attributes.system.duration=60 attributes.system.environment.B=\"hunter2\"")
            .jobs()
            .get(0);
    assertThat(job.name()).isEqualTo("app");
    assertThat(job.jobspec().request().totalCores()).isEqualTo(12);
    assertThat(job.jobspec().duration()).hasMinutes(1);
    assertThat(job.submit() + " " + job.eventlog()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"priority", "admin-priority"})
  void anOldLogGetsTheEventsThatItLacks(String urgencyEvent) throws IOException {
    Job job =
        file(
                "42.log",
                "1.0 submit userid=7 priority=16 flags=0\n2.0 depend\n3.0 "
                    + urgencyEvent
                    + " userid=0 priority=20\n4.0 alloc\n")
            .jobs()
            .get(0);
    assertThat(events(job))
        .containsExactly(
            "submit", "validate", "depend", "priority", "urgency", "priority", "alloc");
    assertThat(job.id()).isEqualTo(new JobId(42));
    assertThat(job.urgency()).isEqualTo(20);
    assertThat(job.entered(JobState.SCHED)).isEqualTo(Timestamp.ofSeconds(2));
  }

  @Test
  void aJobInADirectoryThatIsNoIdIsNamed() throws IOException {
    Imported imported = dump(Collections.nCopies(10, RAN).toArray(String[]::new));

    assertThat(imported.jobs()).hasSize(9);
    assertThat(imported.warnings())
        .singleElement()
        .asString()
        .contains("job/0000/0000/0000/00010: a job is left out");
  }

  @Test
  void aResourceEventlogStandsByItselfAndALaterInitStatesTheDrainsAnew() throws IOException {
    Imported imported =
        file(
            "eventlog",
            """
    {"timestamp":1.0,"name":"resource-init","context":{"restart":false,"drain":{},"online":"","exclude":""}}
    {"timestamp":2.0,"name":"drain","context":{"idset":"0-1","reason":"fan"}}
    {"timestamp":3.0,"name":"resource-init","context":{"restart":true,"drain":{"1":{"timestamp":2.0,"reason":"disk"}}}}
    """);

    assertThat(imported.end().resources().ranksIn(NodeState.DRAINED)).isEqualTo(IdSet.of(1));
    assertThat(imported.end().resources().node(1).status().drained().reason()).isEqualTo("disk");
    assertThat(imported.warnings()).singleElement().asString().contains("has no R");
  }

  @Test
  void unknownEventsAndKeysAreKept() throws IOException {
    Job job =
        file(
                "42",
                START + "2.0 purge by=\"a \\\" b=c\"\r\n\r\n3.0 urgency urgency=3 userid=0 why=[1]")
            .jobs()
            .get(0);
    assertThat(job.eventlog())
        .map(Job.Logged::event)
        .contains(
            new JobEvent.Other("purge", "{\"by\":\"a \\\" b=c\"}"),
            new JobEvent.Other("urgency.context", "{\"why\":[1]}"));
  }

  @Test
  void whatHoldsNoHistoryIsRefusedWithTheWayOut() {
    assertThatThrownBy(
            () -> Imported.from(Imported.RECORDINGS.resolve("eventlogs/success.human.txt")))
        .hasMessageContainingAll("-H", "--format=json");
    assertThatThrownBy(() -> file("notes", "hello\n"))
        .hasMessageContaining("found no history in it (line 1: expected one event a line");
    assertThatThrownBy(() -> file("quoted", "{\"timestamp\":\"1.5\"}"))
        .hasMessageContaining("line 1: timestamp: expected a number");
    assertThatThrownBy(() -> Imported.from(dir)).hasMessageContaining("no journal in");
    assertThatThrownBy(() -> file("endless", "x".repeat(17 << 20)))
        .hasMessageContaining("line 1 is longer than");
  }
}
