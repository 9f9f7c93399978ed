package dev.daybook.replay.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.query.JobAttributes;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeStatus;
import dev.daybook.statemachine.resource.ResourceGraph;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Imports what real instances recorded, and expects what they themselves answered. */
class FluxInstancesTest {
  private static final List<String> ATTRIBUTES =
      List.of(
          "name",
          "userid",
          "urgency",
          "queue",
          "state",
          "result",
          "waitstatus",
          "exception_type",
          "t_submit",
          "t_depend",
          "t_priority",
          "t_sched",
          "t_run",
          "t_cleanup",
          "t_inactive",
          "ranks",
          "nodelist",
          "ncores",
          "duration",
          "expiration");

  static Stream<Arguments> sources() {
    return Stream.of("lifecycle", "outage-restart", "backfill")
        .flatMap(name -> Stream.of("dump", "streams", "all").map(form -> Arguments.of(name, form)));
  }

  @ParameterizedTest
  @MethodSource("sources")
  void everyJobIsWhatJobListGave(String instance, String form, @TempDir Path dir)
      throws IOException {
    Imported imported = Imported.of(instance, form, dir);
    assertThat(imported.warnings())
        .hasSize(form.equals("all") ? 1 : 0)
        .allMatch(note -> note.endsWith(": snapshots.jsonl"));
    assertAgrees(imported, instance);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lifecycle", "outage-restart", "backfill"})
  void aJobStreamAloneHasTheJobsButNoNodes(String instance) throws IOException {
    Imported imported = Imported.from(Imported.common(instance, "job-journal"));
    assertAgrees(imported, instance);
    assertThat(imported.end().resources().nodes()).isEmpty();
  }

  private static void assertAgrees(Imported imported, String instance) throws IOException {
    State state = imported.end();
    List<JsonNode> listed = Imported.lines(Imported.common(instance, "expected"));
    assertThat(state.jobs().stream()).hasSameSizeAs(listed);
    for (JsonNode flux : listed) {
      JsonNode ours =
          new JobAttributes(ATTRIBUTES).describe(state.job(new JobId(flux.path("id").asLong())));
      for (String key : ATTRIBUTES) {
        assertThat(comparable(ours.path(key)))
            .as("%s of %s", key, flux.path("name"))
            .isEqualTo(comparable(flux.path(key)));
      }
    }
  }

  private static String comparable(JsonNode value) {
    return value.isFloatingPointNumber()
        ? String.valueOf(Math.round(value.asDouble() * 1e6))
        : value.asText();
  }

  @ParameterizedTest
  @MethodSource("sources")
  void everyInstantIsWhatFluxSaidThen(String instance, String form, @TempDir Path dir)
      throws IOException {
    History history = Imported.of(instance, form, dir).history();
    for (JsonNode snapshot :
        Imported.lines(Imported.instance(instance).resolve("snapshots.jsonl"))) {
      State state =
          history.at(Until.time(Timestamp.ofSeconds(snapshot.path("t").asDouble()))).state();
      String label = snapshot.path("label").asText();
      Map<Long, String> active = new TreeMap<>();
      snapshot
          .path("active")
          .forEachEntry((name, ids) -> ids.forEach(id -> active.put(id.asLong(), name)));
      assertThat(
              state.jobs().stream()
                  .filter(job -> job.state().isActive())
                  .collect(Collectors.toMap(job -> job.id().value(), job -> job.state().name())))
          .as(label)
          .isEqualTo(active);
      assertThat(state.jobs().stream().filter(job -> job.state() == JobState.INACTIVE))
          .as(label)
          .hasSize(snapshot.path("inactive_count").asInt());
      assertNodesAgree(state.resources(), snapshot, form.equals("dump"));
    }
  }

  private static void assertNodesAgree(ResourceGraph nodes, JsonNode snapshot, boolean allUp) {
    Map<Integer, String> drains = new TreeMap<>();
    snapshot
        .path("drain")
        .forEachEntry(
            (ranks, drain) ->
                IdSet.parse(ranks).stream()
                    .forEach(rank -> drains.put(rank, drain.path("reason").asText())));
    IdSet online = IdSet.parse(snapshot.path("online").asText());
    assertThat(nodes.all().containsAll(online)).isTrue();
    for (Node node : nodes.nodes()) {
      NodeStatus.Mark drained = node.status().drained();
      assertThat(drained == null ? null : drained.reason())
          .as("%s in %s", node, snapshot)
          .isEqualTo(drains.get(node.rank()));
      assertThat(!node.status().isLost())
          .as("%s in %s", node, snapshot)
          .isEqualTo(allUp || online.contains(node.rank()));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"dump", "streams", "all"})
  void aRestartIsToldOnceWithItsOutage(String form, @TempDir Path dir) throws IOException {
    assertThat(Imported.of("outage-restart", form, dir).clusterEvents())
        .noneMatch(event -> event.type() == ClusterEventType.CONFIGURE)
        .filteredOn(event -> event.type() == ClusterEventType.RESTART)
        .singleElement()
        .satisfies(
            event ->
                assertThat(((ClusterEvent.Restart) event).downSince().seconds())
                    .isBetween(1798198831.0, 1798198833.0));
  }

  @Test
  void eventlogsEndAsJobListSaid() throws IOException {
    Path dir = Imported.RECORDINGS.resolve("eventlogs");
    for (JsonNode flux : Imported.lines(dir.resolve("expected.jsonl"))) {
      String file = flux.path("file").asText();
      if (!file.endsWith(".human.txt")) {
        Imported imported = Imported.from(dir.resolve(file));
        Job job = imported.jobs().get(0);
        assertThat(job.state() + " " + job.result())
            .as(file)
            .isEqualTo(flux.path("state").asText() + " " + flux.path("result").asText());
        assertThat(imported.warnings()).singleElement().asString().endsWith("its job is called ƒ2");
        assertThat(imported.why(job).intervals()).as(file).isNotEmpty();
      }
    }
    assertThat(Imported.from(dir).jobs()).hasSize(13);
  }

  @Test
  void theDumpsOfFluxsOwnTestsAreReadAsFluxReadsThem() throws IOException {
    Path dir = Path.of("../../shared/flux/upstream");
    assumeTrue(Files.isDirectory(dir), "Flux's own test dumps are not here");
    Imported old = Imported.from(dir.resolve("dump-0-40-0.tar.bz2"));
    assertThat(old.warnings()).isEmpty();
    assertThat(old.jobs())
        .map(job -> job.id().decimal() + " " + job.result())
        .containsExactly("7751073792 COMPLETED");
    Imported cut = Imported.from(dir.resolve("dump-shorteventlog.tar.bz2"));
    assertThat(cut.jobs()).isEmpty();
    assertThat(cut.warnings())
        .singleElement()
        .asString()
        .contains("eventlog:1: job ƒDGd4GX is left out");
  }
}
