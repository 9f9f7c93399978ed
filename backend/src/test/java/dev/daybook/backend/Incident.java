package dev.daybook.backend;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.backend.repair.Backup;
import dev.daybook.backend.repair.NewJournal;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.command.ChangeNodes;
import dev.daybook.scheduler.command.ChangeQueue;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.FakeClock;
import dev.daybook.scheduler.fake.Spec;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * The invented night that examples/incident holds, played by the production engine on a fake clock.
 * {@code mvn test -pl backend -am -Dtest=Incident -Dincident=NEW_DIR} writes it again.
 */
@EnabledIfSystemProperty(named = "incident", matches = ".+")
class Incident {
  private static final List<String> NAMES =
      List.of("md-run", "cfd-mesh", "qcd", "blast", "render", "sweep");

  private final Random random = new Random(3);
  private final Cluster cluster =
      new Cluster(
          """
      [[resource.config]]
      hosts = "node[01-08]"
      cores = "0-31"
      rack = "r1"
      [[resource.config]]
      hosts = "node[09-16]"
      cores = "0-31"
      rack = "r2"
      [policy.jobspec.defaults.system]
      queue = "batch"
      [queues.batch]
      [queues.scavenge]
      preempt-mode = "requeue"
      [queues.urgent]
      tier = 10
      """,
          new FakeClock(
              Timestamp.ofSeconds(
                  (double) Instant.parse("2026-11-17T17:00:00Z").getEpochSecond())));

  private int minute = 17 * 60;

  @Test
  void write(@TempDir Path scratch) throws IOException {
    play();
    StateDirectory dir = new StateDirectory(scratch);
    try (NewJournal journal = new NewJournal(dir)) {
      LongStream.rangeClosed(1, cluster.log.lastSeq())
          .mapToObj(cluster.log::payload)
          .forEach(journal);
    }
    assertThat(
            Backup.take(dir, Path.of(System.getProperty("incident")), (seq, total) -> {}).lastSeq())
        .isEqualTo(cluster.log.lastSeq());
  }

  private void play() {
    until(18, 10);
    change(ClusterEventType.DRAIN, "node[05-07]", "fan tray replacement");
    until(18, 30);
    cluster.submit(Spec.nodes(14).named("climate").by(1001).limit(2 * 3600).simulated(100 * 60));
    until(21, 0);
    cluster.submit(
        Spec.nodes(6)
            .named("param-scan")
            .by(1004)
            .queue("scavenge")
            .urgency(16)
            .limit(3 * 3600)
            .simulated(170 * 60));
    until(22, 45);
    cluster.submit(
        Spec.nodes(5)
            .named("storm-forecast")
            .by(1002)
            .queue("urgent")
            .limit(3600)
            .simulated(40 * 60));
    until(24, 40);
    JobId assemble =
        cluster.submit(
            Spec.nodes(2)
                .named("assemble")
                .requires("host:node[11-12]")
                .urgency(20)
                .limit(5 * 3600)
                .simulated(4 * 3600));
    JobId align =
        cluster.submit(
            Spec.nodes(1).named("align").depends("afterok", assemble).limit(3600).simulated(1800));
    cluster.submit(
        Spec.cores(4).named("publish").depends("afterok", align).limit(600).simulated(300));
    until(25, 20);
    cluster.run(
        new ChangeQueue(
            Cluster.OWNER, ClusterEventType.QUEUE_STOP, "batch", "scratch file system is slow"));
    until(25, 50);
    change(ClusterEventType.UNDRAIN, "node[05-07]", "");
    until(26, 5);
    cluster.run(new ChangeQueue(Cluster.OWNER, ClusterEventType.QUEUE_START, "batch", ""));
    until(26, 20);
    cluster.crashFor(9 * 60);
    minute += 9;
    until(27, 12);
    change(ClusterEventType.DOWN, "node12", "no heartbeat");
    until(28, 30);
    change(ClusterEventType.SHRINK, "node12", "power supply failed");
    until(32, 0);
  }

  /**
   * Lets the night go on, with other people's jobs arriving. Hours past 24 are the next morning's.
   */
  private void until(int hour, int minutes) {
    for (; minute < hour * 60 + minutes; minute++) {
      if (random.nextInt(minute < 18 * 60 ? 4 : 11) == 0) {
        int limit = 60 * random.nextInt(30, 170);
        Spec spec =
            random.nextInt(3) == 0
                ? Spec.slots(random.nextInt(1, 4), 8)
                : Spec.nodes(random.nextInt(1, 4));
        cluster.submit(
            spec.named(NAMES.get(random.nextInt(NAMES.size())))
                .by(random.nextInt(1002, 1006))
                .limit(limit)
                .simulated(random.nextInt(limit / 3, limit + limit / 20)));
      }
      cluster.advance(60);
    }
  }

  private void change(ClusterEventType type, String hosts, String reason) {
    cluster.run(new ChangeNodes(Cluster.OWNER, Map.of(type, hosts), reason, 0));
  }
}
