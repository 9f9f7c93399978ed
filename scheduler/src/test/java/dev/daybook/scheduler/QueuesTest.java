package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.cores;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static dev.daybook.scheduler.fake.Spec.sharedNodes;
import static dev.daybook.statemachine.event.ClusterEventType.DRAIN;
import static dev.daybook.statemachine.job.JobResult.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.command.Submit;
import dev.daybook.scheduler.command.Update;
import dev.daybook.scheduler.config.Account;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.Set;
import org.junit.jupiter.api.Test;

class QueuesTest {
  private static final String QUEUES =
      nodesOf(6, 4)
          + """
      [policy]
      jobspec.defaults.system = { queue = "batch", duration = "10m" }
      limits.duration = "1h"

      [queues.batch]
      hosts = "n[0-3]"
      policy.limits.job-size = { max.nnodes = 3, max.ncores = 10 }
      policy.limits.per-user = { running-jobs = 3, nnodes = 2 }

      [queues.debug]
      hosts = "n[4-5]"
      policy.jobspec.defaults.system.duration = "1m"
      policy.limits = { duration = "5m", job-size.min.ncores = 2 }
      policy.access = { allow-user = ["0", "7"], allow-group = ["staff"] }
      """;

  private final Cluster cluster = new Cluster(QUEUES);

  @Test
  void aJobGetsItsQueuesNodesAndDefaults() {
    JobId plain = cluster.submit(cores(1));
    JobId debug = cluster.submit(cores(2).queue("debug"));

    assertThat(cluster.job(plain).queue()).isEqualTo("batch");
    assertThat(cluster.job(plain).jobspec().duration()).hasMinutes(10);
    assertThat(cluster.job(debug).jobspec().duration()).hasMinutes(1);
    cluster.check(debug).runsOn("n4");
  }

  @Test
  void eachLimitOnAJobIsNamed() {
    assertThatThrownBy(() -> cluster.submit(cores(1).limit(3601)))
        .hasMessageContaining("exceeds policy limit of 1h for queue batch");
    assertThatThrownBy(() -> cluster.submit(cores(2).queue("debug").limit(301)))
        .hasMessageContaining("limit of 5m");
    assertThatThrownBy(() -> cluster.submit(sharedNodes(4, 1)))
        .hasMessageContaining("nnodes (4)")
        .hasMessageContaining("exceeds policy limit of 3");
    assertThatThrownBy(() -> cluster.submit(nodes(3))).hasMessageContaining("ncores (12)");
    assertThatThrownBy(() -> cluster.submit(cores(9)))
        .hasMessageContaining("2 node(s) in its queue");
    assertThatThrownBy(() -> cluster.submit(cores(1).queue("debug")))
        .hasMessageContaining("is under policy limit of 2");
  }

  @Test
  void anAccessListAdmitsByUserOrByGroup() {
    Submission submission = cores(2).queue("debug").toCommand().submission();

    cluster.check(cluster.submit(cores(2).queue("debug").by(7))).runs();
    cluster
        .check(
            cluster
                .run(
                    new Submit(
                        new Caller(8, false, new Account("ann", Set.of("staff"))),
                        submission,
                        16,
                        0))
                .id())
        .runs();
    assertThatThrownBy(() -> cluster.submit(cores(2).queue("debug").by(9)))
        .hasMessage("user 9 may not submit to queue debug");
  }

  @Test
  void aUserAtALimitWaitsWithoutHoldingUpOthers() {
    JobId first = cluster.submit(cores(1));
    cluster.submit(cores(1));
    cluster.submit(cores(1));
    JobId fourth = cluster.submit(cores(1));
    cluster.restart();
    cluster.check(fourth).waits();
    cluster.check(cluster.submit(nodes(2).by(7))).runs();
    cluster.check(cluster.submit(nodes(1).by(7))).waits();
    cluster.check(cluster.submit(nodes(1).by(8))).runs();

    cluster.exit(first, 0);

    cluster.check(fourth).runs();
  }

  @Test
  void aJobIsPackedIntoTheNodesThatItsUserMayHave() {
    cluster.submit(sharedNodes(2, 3).by(7));

    cluster.check(cluster.submit(cores(8))).runsOn("n[2-3]");
  }

  @Test
  void aPendingJobCanChangeItsDurationAndQueue() {
    cluster.nodes(DRAIN, "0-3");
    JobId job = cluster.submit(cores(2).by(7));
    Caller user = new Caller(7, false);
    ObjectNode toDebug = Json.object().put("attributes.system.queue", "debug");

    assertThatThrownBy(() -> cluster.run(new Update(user, job, toDebug)))
        .hasMessageContaining("limit of 5m");
    cluster.run(new Update(user, job, duration(60)));
    cluster.run(new Update(user, job, toDebug));

    cluster.check(job).runsOn("n4").logged(2, "jobspec-update");
    assertThatThrownBy(() -> cluster.run(new Update(user, job, toDebug)))
        .hasMessageContaining("queue for running job not supported");
    assertThatThrownBy(() -> cluster.run(new Update(user, job, Json.object().put("tasks", 1))))
        .hasMessageContaining("not supported");
  }

  @Test
  void aRunningJobsLimitCanMoveAndEstimatesFollow() {
    JobId job = cluster.submit(nodes(2).queue("debug").by(7));
    JobId next = cluster.submit(nodes(2).queue("debug"));
    cluster.advance(30);

    assertThatThrownBy(() -> cluster.run(new Update(new Caller(7, false), job, duration(90))))
        .hasMessageContaining("requires instance owner");
    assertThatThrownBy(() -> cluster.run(new Update(Cluster.OWNER, job, duration(20))))
        .hasMessageContaining("expiration in the past");
    cluster.run(new Update(Cluster.OWNER, job, duration(90)));
    cluster.check(next).isExpectedAt(90);
    cluster.restart();
    cluster.advance(60);

    cluster.check(job).ended(TIMEOUT);
    cluster.check(next).startedAt(90);
  }

  @Test
  void aChangedConfigurationIsJournaledAndAnUnchangedOneIsNot() {
    cluster.restart();
    cluster.restart(QUEUES.replace("1h", "2h"));

    assertThat(cluster.log.entries().filter(entry -> entry.event().eventName().equals("configure")))
        .hasSize(2);
    cluster.check(cluster.submit(cores(1).limit(7200))).runs();
  }

  private static ObjectNode duration(int seconds) {
    return Json.object().put("attributes.system.duration", seconds);
  }

  @Test
  void aQueuesHostsMayBeGivenAsRanks() {
    Cluster byRank = new Cluster(QUEUES.replace("n[4-5]", "4-5"));
    byRank.check(byRank.submit(cores(2).queue("debug"))).has("rank4/core[0-1]");
  }
}
