package dev.daybook.backend;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.repair.Backup;
import dev.daybook.backend.repair.Verification;
import dev.daybook.backend.store.StoredSecrets;
import dev.daybook.journal.HistorySummary;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.Snapshot;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.JournalHistory;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.tail.Cursor;
import dev.daybook.replay.tail.EventTail;
import dev.daybook.replay.usage.UsageKey;
import dev.daybook.replay.usage.UsageQuery;
import dev.daybook.replay.usage.UsageReport;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Times;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.StateCodec;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Snapshots and retention, with a real daemon on real files. */
@Timeout(60)
class SnapshotsTest {
  private static final String PURGE_ALL_BUT_ONE = "job-manager.inactive-num-limit = 1\n";
  private static final String KEEP_THE_LEAST = "journal.retention-size = '1K'\n";

  @TempDir Path scratch;
  private final List<String> warnings = new ArrayList<>();
  private StateDirectory dir;
  private Daemon daemon;
  private Client client;

  @AfterEach
  void stop() {
    client.close();
    daemon.close();
  }

  @Test
  void aSnapshotAndTheTailEqualAFullReplayAndBadOnesFallBack() throws IOException {
    start(PURGE_ALL_BUT_ONE);
    hold("a");
    cancel(hold("b"));
    JsonNode older = snapshot();
    cancel(hold("c"));
    JsonNode newer = snapshot();
    hold("d");
    stop();
    Rebuild quick = rebuild(Until.END);
    assertThat(quick.snapshot().seq()).isEqualTo(seq(newer));

    Files.write(file(newer), new byte[100]);
    assertThat(rebuild(Until.END).snapshot().seq()).isEqualTo(seq(older));
    assertThat(warnings).singleElement().asString().contains(file(newer).toString(), "damaged");
    assertThat(digest(rebuild(Until.END))).isEqualTo(digest(quick));

    Files.delete(file(older));
    Rebuild full = rebuild(Until.END);
    assertThat(full.snapshot()).isNull();
    assertThat(full.replayedBytes()).isGreaterThan(quick.replayedBytes());
    assertThat(digest(full)).isEqualTo(digest(quick));
    assertThat(digest(rebuild(Until.seq(seq(newer))))).isEqualTo(newer.get("digest").asText());
  }

  @Test
  void oneIsTakenBySizeAndARestartBeginsFromIt() throws IOException {
    start("journal.snapshot-size = '2K'\n");
    JobId id = hold("first");
    for (int i = 0; i < 20; i++) {
      hold("more");
    }
    eventually(() -> journalStatus().has("snapshot"));
    stop();
    long newest = Snapshot.list(dir).get(0).seq();

    start("");
    assertThat(journalStatus().at("/snapshot/seq").asLong()).isEqualTo(newest);
    assertThat(journalStatus().get("bytes").asLong()).isBetween(2048L, 4L << 20);
    cancel(id);
  }

  @Test
  void purgedJobsAreFoundBehindSnapshotsAndOnlyWhenNeeded() throws IOException {
    start(PURGE_ALL_BUT_ONE);
    List<JobId> ids = new ArrayList<>();
    List<JsonNode> snapshots = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      ids.add(cancel(hold("job")));
      eventually(() -> rebuild(Until.END).state().jobs().size() == 1);
      snapshots.add(snapshot());
    }

    assertThat(history().select(job -> true)).extracting(Job::id).isEqualTo(ids);
    assertThat(history().find(ids.get(0))).map(job -> job.state().name()).hasValue("INACTIVE");

    Files.write(file(snapshots.get(1)), new byte[0]);
    assertThat(history().find(ids.get(2))).isPresent();
    assertThat(warnings).isEmpty();
    assertThat(history().find(ids.get(0))).isPresent();
    assertThat(warnings).hasSize(1);
  }

  @Test
  void aPurgedJobsEnvironmentIsErasedAndAnotherJobsStays() throws IOException {
    start(PURGE_ALL_BUT_ONE);
    JobId kept = hold("kept secret");
    cancel(hold("purged secret"));
    Path blobs = dir.blobs().resolve("0000000001.blobs");
    assertThat(blobs).content(ISO_8859_1).contains("purged secret");

    cancel(hold("the last to end"));

    eventually(() -> !Files.readString(blobs, ISO_8859_1).contains("purged secret"));
    assertThat(StoredSecrets.wholeJobspec(dir, rebuild(Until.END).state().job(kept)).toString())
        .contains("kept secret");
  }

  @Test
  void retentionKeepsWhatALiveJobNeedsAndSaysWhatIsGone() throws IOException {
    start(PURGE_ALL_BUT_ONE);
    JobId held = hold("needed for long");
    stop();
    start(PURGE_ALL_BUT_ONE);
    cancel(hold("soon purged"));
    stop();
    start(PURGE_ALL_BUT_ONE + KEEP_THE_LEAST);
    cancel(hold("later"));
    eventually(() -> rebuild(Until.END).state().purged() == 1);
    long base = seq(snapshot());
    hold("last");
    Files.delete(file(snapshot()));
    stop();

    start("");
    eventually(() -> Files.notExists(dir.blobs().resolve("0000000002.blobs")));
    assertThat(StoredSecrets.wholeJobspec(dir, rebuild(Until.END).state().job(held)).toString())
        .contains("needed for long");
    Timestamp oldest = new Timestamp(Snapshot.list(dir).get(0).timeMicros());
    assertThat(rebuild(Until.time(oldest)).seq()).isEqualTo(base);
    for (Until tooOld : List.of(Until.seq(1), Until.time(Timestamp.EPOCH))) {
      assertThatThrownBy(() -> rebuild(tooOld))
          .hasMessageContainingAll(
              "no longer kept",
              Times.show(new Timestamp(oldest.micros() + 499), LocalZone.rules()));
    }
    assertThat(history().select(job -> true)).hasSize(3);
    assertThat(warnings).singleElement().asString().startsWith("1 purged job(s) cannot be shown");
  }

  @Test
  void usageOutlastsRetentionAndABackupAndSaysIfASummaryIsDamaged() throws IOException {
    start(PURGE_ALL_BUT_ONE);
    for (int round = 0; round < 5; round++) {
      JobId id = hold("job");
      client.call("job-manager.urgency", Json.object().put("urgency", 16).set("id", id.toJson()));
      client.stream(
          "job-info.eventlog-watch",
          Json.object().put("path", "eventlog").set("id", id.toJson()),
          event -> {});
      snapshot();
    }
    Timestamp until = rebuild(Until.END).state().time().plus(Duration.ofNanos(1000));
    stop();
    start(PURGE_ALL_BUT_ONE);
    String whole = usage(dir, until);
    assertThat(whole).contains("\"jobs\":5");
    stop();

    start(PURGE_ALL_BUT_ONE + KEEP_THE_LEAST);
    for (int round = 0; round < 3; round++) {
      hold("more");
      snapshot();
    }
    StateDirectory copy = new StateDirectory(scratch.resolve("copy"));
    Backup.take(dir, copy.root(), (seq, total) -> {});

    assertThat(JournalReader.firstSeq(dir)).isGreaterThan(1);
    assertThat(usage(dir, until)).isEqualTo(whole).isEqualTo(usage(copy, until));
    assertThat(warnings).isEmpty();
    List<HistorySummary> summaries = HistorySummary.list(copy);
    Files.writeString(summaries.get(summaries.size() - 1).file(), "damaged");
    assertThat(usage(copy, until)).isNotEqualTo(whole);
    assertThat(warnings).anyMatch(warning -> warning.contains("is incomplete"));
    assertThat(Verification.of(copy, (seq, total) -> {}).problems()).hasSize(1);
  }

  /** Figures are rounded, as sums in another order differ in their last bits. */
  private String usage(StateDirectory of, Timestamp until) throws IOException {
    UsageQuery query =
        new UsageQuery(
            List.of(UsageKey.USER, UsageKey.NODE),
            Timestamp.EPOCH,
            until,
            ZoneOffset.UTC.getRules());
    UsageReport report =
        UsageReport.of(
            new JournalHistory(of, warnings::add, (seq, total) -> {}),
            Until.END,
            query,
            job -> true);
    return Stream.concat(report.rows(), report.machineRows())
        .map(
            row -> {
              row.properties().stream()
                  .filter(figure -> figure.getValue().isDouble())
                  .forEach(
                      figure -> figure.setValue(row.numberNode(figure.getValue().floatValue())));
              return row.toString();
            })
        .collect(Collectors.joining("\n"));
  }

  @Test
  void aTailThatRetentionHasPassedIsToldHowToResynchronise() throws IOException {
    start(KEEP_THE_LEAST);
    try (EventTail follower = EventTail.open(dir, null)) {
      Cursor first = follower.next().cursor();
      for (int i = 0; i < 4; i++) {
        hold("job");
        snapshot();
      }
      assertThatThrownBy(() -> EventTail.open(dir, first)).hasMessageContaining("resynchronise");
      assertThatThrownBy(() -> drain(follower)).hasMessageContaining("resynchronise");
    }
    try (EventTail fresh = EventTail.open(dir, null)) {
      assertThat(fresh.next().cursor().seq())
          .isEqualTo(JournalReader.firstSeq(dir))
          .isGreaterThan(1);
    }
  }

  @Test
  void aStartSweepsTheSpoolOfPurgedJobsAlone() throws IOException {
    start(PURGE_ALL_BUT_ONE);
    JobId purged = cancel(hold("a"));
    JobId kept = cancel(hold("b"));
    eventually(() -> rebuild(Until.END).state().purged() == 1);
    stop();
    Path leftover = Files.createDirectory(dir.spool().resolve(purged.decimal()));
    Path output = Files.createDirectory(dir.spool().resolve(kept.decimal()));

    start(PURGE_ALL_BUT_ONE);
    eventually(() -> Files.notExists(leftover));
    assertThat(output).exists();
  }

  private void start(String settings) throws IOException {
    String config = settings + "[[resource.config]]\nhosts = 'node0'\ncores = '0-3'\n";
    dir = new StateDirectory(scratch.resolve("state"));
    daemon = Daemons.start(dir, Files.writeString(scratch.resolve("cluster.toml"), config));
    client = Client.connect(dir.socket());
  }

  private JobId hold(String secret) {
    String jobspec =
        """
        {"version": 1,
         "resources": [
           {"type": "slot", "count": 1, "label": "task", "with": [{"type": "core", "count": 1}]}],
         "tasks": [{"command": ["true"], "slot": "task", "count": {"per_slot": 1}}],
         "attributes": {"system": {"duration": 0, "cwd": "/", "environment": {"SECRET": "%s"}}}}
        """
            .formatted(secret);
    String signed = JobspecEnvelope.wrap(jobspec.getBytes(UTF_8), ThisUser.ID);
    JsonNode request = Json.object().put("J", signed).put("urgency", 0);
    return new JobId(client.call("job-ingest.submit", request).required("id").asLong());
  }

  private JobId cancel(JobId id) {
    client.call(
        "job-manager.raise",
        Json.object().put("type", "cancel").put("severity", 0).set("id", id.toJson()));
    client.stream(
        "job-info.eventlog-watch",
        Json.object().put("path", "eventlog").set("id", id.toJson()),
        event -> {});
    return id;
  }

  private JsonNode snapshot() {
    return client.call("daybook.journal-snapshot", null);
  }

  private JsonNode journalStatus() {
    return client.call("daybook.status", null).required("journal");
  }

  private Rebuild rebuild(Until until) throws IOException {
    return Rebuild.of(dir, until, warnings::add);
  }

  private History.Scene history() throws IOException {
    return new JournalHistory(dir, warnings::add, (seq, total) -> {}).at(Until.END);
  }

  private static long seq(JsonNode snapshot) {
    return snapshot.required("seq").asLong();
  }

  private static Path file(JsonNode snapshot) {
    return Path.of(snapshot.required("file").asText());
  }

  private static String digest(Rebuild rebuild) {
    return StateCodec.digest(rebuild.state().cut());
  }

  private static void drain(EventTail tail) throws IOException {
    while (tail.next() != null) {}
  }

  private static void eventually(Callable<Boolean> condition) {
    await().pollInSameThread().pollInterval(Duration.ofMillis(10)).until(condition);
  }
}
