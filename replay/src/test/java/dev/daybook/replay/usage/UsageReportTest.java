package dev.daybook.replay.usage;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.Histories;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.scheduler.command.Reserve;
import dev.daybook.scheduler.command.Resume;
import dev.daybook.scheduler.command.Suspend;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.FakeClock;
import dev.daybook.scheduler.fake.Spec;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UsageReportTest {
  private static final int HOUR = 3600;

  private final Cluster cluster =
      new Cluster(Cluster.nodesOf(4, 2) + "[job-manager]\ninactive-num-limit = 0\n");

  private UsageReport report(Timestamp since, Timestamp until, ZoneOffset zone, UsageKey... keys)
      throws IOException {
    return UsageReport.of(
        Histories.of(cluster.log),
        Until.END,
        new UsageQuery(List.of(keys), since, until, zone.getRules()),
        job -> true);
  }

  private static List<String> show(Stream<ObjectNode> rows, String... keys) {
    return rows.map(
            row ->
                Stream.of(keys).map(key -> row.path(key).asText()).collect(Collectors.joining(" ")))
        .toList();
  }

  @Test
  void aPurgedJobIsChargedForThePartOfAPeriodInWhichItComputed() throws IOException {
    JobId job = cluster.submit(Spec.nodes(2).by(61_001));
    cluster.advance(2 * HOUR);
    cluster.run(new Suspend(Cluster.OWNER, job));
    cluster.advance(HOUR);
    cluster.run(new Resume(Cluster.OWNER, job));
    cluster.advance(3 * HOUR);
    cluster.exit(job, 1);
    assertThat(cluster.state().purged()).isOne();

    assertThat(
            show(
                report(Timestamp.EPOCH, Timestamp.NEVER, ZoneOffset.UTC, UsageKey.NODE).rows(),
                "node",
                "core_hours",
                "node_hours",
                "failed",
                "mean_wait"))
        .containsExactly("n0 10.0 5.0 1 0.0", "n1 10.0 5.0 1 0.0");
    assertThat(
            show(
                report(FakeClock.at(HOUR), FakeClock.at(4 * HOUR), ZoneOffset.UTC, UsageKey.USER)
                    .rows(),
                "user",
                "jobs",
                "core_hours",
                "failed",
                "mean_wait"))
        .containsExactly("61001 1 8.0 0 null");
  }

  @Test
  void daysAreThoseOfTheZoneAndAJobThatEndsAtMidnightIsNotInTheNext() throws IOException {
    ZoneOffset zone = ZoneOffset.ofHours(9);
    OffsetDateTime began = FakeClock.at(0).toInstant().atOffset(zone);
    cluster.advance(
        Duration.between(began, began.truncatedTo(ChronoUnit.DAYS).plusHours(47)).toSeconds());
    cluster.submit(Spec.cores(1).simulated(25 * HOUR));
    cluster.advance(30 * HOUR);

    assertThat(
            show(
                report(Timestamp.EPOCH, Timestamp.NEVER, zone, UsageKey.DAY).rows(),
                "day",
                "core_hours"))
        .containsExactly(
            began.toLocalDate().plusDays(1) + " 1.0", began.toLocalDate().plusDays(2) + " 24.0");
  }

  @Test
  void theMachinesTimeIsSplitIntoPartsThatMakeTheWhole() throws IOException {
    cluster.submit(Spec.cores(1).simulated(3 * HOUR).limit(3 * HOUR).requires("host:n0"));
    cluster.nodes(ClusterEventType.DRAIN, "n0");
    cluster.nodes(ClusterEventType.DOWN, "n1");
    cluster.run(
        new Reserve(
            Cluster.OWNER,
            "work",
            "n[1-2]",
            FakeClock.at(HOUR),
            FakeClock.at(2 * HOUR),
            List.of(),
            ""));
    cluster.advance(4 * HOUR);
    cluster.nodes(ClusterEventType.UP, "n1");

    assertThat(
            show(
                report(Timestamp.EPOCH, Timestamp.NEVER, ZoneOffset.UTC).machineRows(),
                "allocated",
                "drained",
                "down",
                "reserved",
                "idle",
                "total"))
        .containsExactly("3.0 5.0 8.0 2.0 14.0 32.0");
  }
}
