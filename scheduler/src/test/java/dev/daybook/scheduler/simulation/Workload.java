package dev.daybook.scheduler.simulation;

import static dev.daybook.scheduler.fake.Spec.nodes;
import static dev.daybook.scheduler.fake.Spec.sharedNodes;
import static dev.daybook.scheduler.fake.Spec.slots;
import static dev.daybook.statemachine.event.ClusterEventType.DOWN;
import static dev.daybook.statemachine.event.ClusterEventType.DRAIN;
import static dev.daybook.statemachine.event.ClusterEventType.GROW;
import static dev.daybook.statemachine.event.ClusterEventType.QUEUE_DISABLE;
import static dev.daybook.statemachine.event.ClusterEventType.QUEUE_ENABLE;
import static dev.daybook.statemachine.event.ClusterEventType.QUEUE_START;
import static dev.daybook.statemachine.event.ClusterEventType.QUEUE_STOP;
import static dev.daybook.statemachine.event.ClusterEventType.SHRINK;
import static dev.daybook.statemachine.event.ClusterEventType.UNDRAIN;
import static dev.daybook.statemachine.event.ClusterEventType.UP;

import dev.daybook.scheduler.command.ChangeNodes;
import dev.daybook.scheduler.command.ChangeQueue;
import dev.daybook.scheduler.command.Command;
import dev.daybook.scheduler.command.Purge;
import dev.daybook.scheduler.command.PurgeOne;
import dev.daybook.scheduler.command.Raise;
import dev.daybook.scheduler.command.RaiseMany;
import dev.daybook.scheduler.command.Reserve;
import dev.daybook.scheduler.command.Resume;
import dev.daybook.scheduler.command.SetUrgency;
import dev.daybook.scheduler.command.Submit;
import dev.daybook.scheduler.command.Suspend;
import dev.daybook.scheduler.command.Unreserve;
import dev.daybook.scheduler.command.Update;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Policy;
import dev.daybook.scheduler.config.PurgeLimits;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.Spec;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.JobState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** The clusters, jobs and commands that a seed chooses. */
final class Workload {
  private static final List<String> SCHEMES =
      List.of("after", "afterany", "afterok", "afternotok", "afterexcept");
  private static final List<ClusterEventType> NODE_CHANGES =
      List.of(UP, UP, DOWN, DRAIN, UNDRAIN, SHRINK, GROW, GROW);
  private static final List<ClusterEventType> QUEUE_CHANGES =
      List.of(QUEUE_START, QUEUE_START, QUEUE_STOP, QUEUE_ENABLE, QUEUE_ENABLE, QUEUE_DISABLE);

  private final Random random;
  private final List<JobId> known = new ArrayList<>();

  Workload(Random random) {
    this.random = random;
  }

  /** Hosts come, go and change rank from one configuration to the next. */
  Config config() {
    List<String> entries = new ArrayList<>();
    for (int rack = 0; rack < 3; rack++) {
      entries.add(
          """
          [[resource.config]]
          hosts = "r%dn[0-%d]"
          rack = "r%d"
          cores = "0-%d"
          system-cores = "%s"
          gpus = "%s"
          memory = "8G"
          properties = ["p%d"]
          """
              .formatted(
                  rack,
                  random.nextInt(1, 3),
                  rack,
                  pick(List.of(3, 5)),
                  pick(List.of("", "0")),
                  pick(List.of("", "0-1")),
                  rack % 2));
    }
    Collections.shuffle(entries, random);
    return Cluster.config(
        String.join("", entries)
            + """
        [scheduler]
        policy = "%s"
        assume-swap = %s
        [priority]
        %s
        [dispatch]
        %s
        [job-manager]
        inactive-num-limit = %d
            %s
            %s
        [policy.jobspec.defaults.system]
        queue = "a"
        [queues.a]
        preempt-mode = "%s"
        grace-time = "%s"
        [queues.b]
        tier = %d
        requires = ["p0"]
        policy.limits.per-user = { running-jobs = 3, nnodes = 9, ncores = 24, ngpus = 8, pending-jobs = 12 }
        """
                .formatted(
                    pick(List.of(Policy.values())),
                    random.nextBoolean(),
                    pick(
                        List.of(
                            "",
                            "type = 'multifactor'\nperiod = '20s'",
                            "type = 'command'\ncommand = ['p']")),
                    pick(List.of("", "hook = ['h']", "hook = ['h']\nwindow = 1")),
                    pick(List.of(0, 5, 1000)),
                    pick(List.of("", "", "prolog.command = ['p']\nepilog.command = ['e']")),
                    pick(
                        List.of(
                            "",
                            "",
                            "housekeeping.command = ['h']",
                            "housekeeping = { command = ['h'], release-after = '10s' }")),
                    pick(List.of("off", "suspend", "suspend", "requeue", "checkpoint", "cancel")),
                    pick(List.of("0s", "15s")),
                    pick(List.of(0, 1, 1))));
  }

  void learn(JobId id) {
    known.add(id);
  }

  Submit submission(Timestamp wallTime) {
    Spec spec =
        switch (random.nextInt(3)) {
          case 0 -> nodes(random.nextInt(1, 4));
          case 1 -> sharedNodes(random.nextInt(1, 4), random.nextInt(1, 4));
          default -> slots(random.nextInt(1, 6), random.nextInt(1, 3));
        };
    sometimes(2, () -> spec.simulated(random.nextInt(1, 100)));
    sometimes(2, () -> spec.limit(random.nextInt(1, 150)));
    sometimes(6, () -> spec.gpus(1));
    sometimes(4, () -> spec.gigabytes(random.nextInt(1, 5)));
    sometimes(3, () -> spec.queue("b"));
    sometimes(8, () -> spec.requires("p1"));
    sometimes(4, spec::resilient);
    sometimes(8, () -> spec.with("preemptible-after", Json.parse("10")));
    sometimes(4, () -> spec.with("array", Json.object().put("id", "a").put("index", 0)));
    sometimes(4, () -> spec.urgency(urgency()));
    sometimes(3, () -> spec.by(random.nextInt(1, 3)));

    sometimes(
        12, () -> spec.depends("begin-time", (long) wallTime.seconds() + random.nextInt(100)));

    // Never both: as in Flux, a singleton waits for ever on a namesake that depends on it.
    if (random.nextInt(4) == 0) {
      spec.named("shared");
      sometimes(2, () -> spec.depends("singleton", ""));
    } else {
      sometimes(3, () -> spec.depends(pick(SCHEMES), job()));
    }
    return spec.toCommand();
  }

  Command<?> intervention(Timestamp wallTime) {
    return switch (random.nextInt(13)) {
      case 9 ->
          random.nextBoolean()
              ? new Suspend(Cluster.OWNER, job())
              : new Resume(Cluster.OWNER, job());
      case 0 -> new Raise(Cluster.OWNER, job(), "cancel", pick(List.of(0, 0, 3)), "");
      case 1 ->
          new RaiseMany(
              Cluster.OWNER,
              Stream.generate(this::job).limit(3).distinct().toList(),
              JobState.ACTIVE,
              "cancel",
              0,
              "");
      case 2, 3 -> new SetUrgency(Cluster.OWNER, job(), urgency());
      case 4 -> new ChangeQueue(Cluster.OWNER, pick(QUEUE_CHANGES), pick(List.of("a", "b")), "");
      case 5 ->
          random.nextBoolean()
              ? new PurgeOne(Cluster.OWNER, job(), true)
              : new Purge(Cluster.OWNER, new PurgeLimits(2, null), 3, true);
      case 6 ->
          new Update(
              Cluster.OWNER,
              job(),
              Json.object().put("attributes.system.duration", random.nextInt(200)));
      case 7 ->
          new Update(
              Cluster.OWNER,
              job(),
              Json.object().put("attributes.system.queue", pick(List.of("a", "b"))));
      case 8 ->
          random.nextInt(3) == 0
              ? new Unreserve(Cluster.OWNER, "w0")
              : reservation(wallTime.plus(Duration.ofSeconds(random.nextInt(100))));
      default ->
          new ChangeNodes(
              Cluster.OWNER, Map.of(pick(NODE_CHANGES), String.valueOf(random.nextInt(6))), "", 1);
    };
  }

  private Reserve reservation(Timestamp start) {
    Timestamp end = start.plus(Duration.ofSeconds(random.nextInt(1, 100)));
    return new Reserve(
        Cluster.OWNER,
        "w" + random.nextInt(3),
        pick(List.of("all", "0-2", "4")),
        start,
        end,
        pick(List.of(List.of(), List.of(1L))),
        "");
  }

  /** Mostly a recent one, which is likely to be active. */
  private JobId job() {
    return known.isEmpty()
        ? new JobId(1)
        : known.get(Math.max(0, known.size() - 1 - random.nextInt(10)));
  }

  private int urgency() {
    return pick(List.of(0, 8, 16, 20, 31));
  }

  private void sometimes(int oneIn, Runnable action) {
    if (random.nextInt(oneIn) == 0) {
      action.run();
    }
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
