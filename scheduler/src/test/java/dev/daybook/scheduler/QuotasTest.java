package dev.daybook.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.Spec;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.JobSize;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Limits on all that a user or a bank has at once, and on one job's memory. */
class QuotasTest {
  private static final String BANKS =
      """
      [priority.banks]
      science = { limits = { ncores = 6, pending-jobs = 3 } }
      physics = { parent = "science", users = { 1 = 1, 2 = { limits = { running-jobs = 2 } } }, limits.per-user.running-jobs = 1 }
      biology = { parent = "science", users = { 3 = 1 } }
      arts = { users = { 3 = { default = true } } }
      """;

  private static Cluster perUser(String limits, String more) {
    return new Cluster(
        "policy.limits.per-user = { " + limits + " }\n" + Cluster.nodesOf(2, 4) + more);
  }

  @Test
  void aUserAtTheirCoresWaitsAndBlocksNobody() {
    Cluster cluster = perUser("ncores = 3", "");
    JobId first = cluster.submit(Spec.cores(2).by(1));
    JobId over = cluster.submit(Spec.cores(2).by(1));
    cluster.check(cluster.submit(Spec.cores(1).by(1))).runs();
    cluster.check(cluster.submit(Spec.cores(3).by(2))).runs();
    cluster.restart();
    cluster.check(over).waits().hasNoEstimate();

    cluster.exit(first, 0);

    cluster.check(over).runs();
    assertThatThrownBy(() -> cluster.submit(Spec.cores(4).by(1)))
        .hasMessageContainingAll("never start", "3 core(s)", "ncores");
  }

  @Test
  void aWholeNodeCountsWithAllItsCoresAndGpus() {
    Cluster cluster = perUser("ngpus = 2", "[[resource.config]]\nhosts = 'n0'\ngpus = '0-3'\n");

    cluster.check(cluster.submit(Spec.nodes(1))).runsOn("n1");
    cluster.check(cluster.submit(Spec.nodes(1))).waits();
    cluster.check(cluster.submit(Spec.cores(2).gpus(1))).runs();
    cluster.check(cluster.submit(Spec.cores(1).gpus(1))).waits();
  }

  @Test
  void pendingJobsAreRefusedPastTheLimitUntilOneStartsOrEnds() {
    Cluster cluster = perUser("pending-jobs = 1", "");
    JobId running = cluster.submit(Spec.nodes(2));
    cluster.submit(Spec.nodes(2));
    cluster.restart();
    assertThatThrownBy(() -> cluster.submit(Spec.cores(1)))
        .hasMessageContainingAll("1 pending job(s)", "pending-jobs");
    cluster.submit(Spec.cores(1).by(2));

    cluster.exit(running, 0);
    cluster.cancel(cluster.submit(Spec.cores(1)));

    cluster.check(cluster.submit(Spec.cores(1))).waits();
  }

  @Test
  void aBanksLimitCoversTheBanksBelowItAndNoOther() {
    Cluster cluster = new Cluster(Cluster.nodesOf(4, 4) + BANKS);
    JobId physics = cluster.submit(Spec.cores(4).by(1));
    JobId biology = cluster.submit(Spec.cores(3).by(3).with("bank", "biology"));
    cluster.check(biology).waits();
    JobId arts = cluster.submit(Spec.cores(3).by(3));
    cluster.check(arts).runs();
    assertThat(cluster.job(arts).jobspec().bank()).isEqualTo("arts");
    cluster.submit(Spec.cores(3).by(2));
    cluster.submit(Spec.cores(3).by(2));
    assertThatThrownBy(() -> cluster.submit(Spec.cores(1).by(1)))
        .hasMessageContaining("bank science may have 3 pending job(s)");

    cluster.exit(physics, 0);

    cluster.check(biology).runs();
  }

  @Test
  void aMembersOwnLimitReplacesTheBanksForEachUser() {
    Cluster cluster = new Cluster(Cluster.nodesOf(4, 4) + BANKS);
    Stream.of(1, 2, 2)
        .forEach(user -> cluster.check(cluster.submit(Spec.cores(1).by(user))).runs());
    Stream.of(1, 2).forEach(user -> cluster.check(cluster.submit(Spec.cores(1).by(user))).waits());
  }

  @Test
  void aNamedMembersIdIsJournaledWithTheirLimits() {
    Config config =
        Cluster.config("priority.banks.a.users.ann.limits.ncores = 2")
            .withUserids(name -> OptionalLong.of(7));

    assertThat(Json.parse(config.json()).at("/priority/banks/a/users/ann/userid").asInt())
        .isEqualTo(7);
  }

  @Test
  void aReloadAppliesLimitsToJobsThatWait() {
    Cluster cluster = perUser("ncores = 1", "");
    cluster.submit(Spec.cores(1));
    JobId second = cluster.submit(Spec.cores(1));
    JobId third = cluster.submit(Spec.cores(1));

    cluster.reload("policy.limits.per-user.ncores = 2\n" + Cluster.nodesOf(2, 4), false);

    cluster.check(second).runs();
    cluster.check(third).waits();
  }

  @Test
  void aUserInNoBankIsRefusedIfTheSiteSaysSo() {
    Cluster cluster =
        new Cluster(Cluster.nodesOf(1, 4) + "[priority]\nrequire-bank = true\n" + BANKS);

    assertThatThrownBy(() -> cluster.submit(Spec.cores(1).by(9)))
        .hasMessageContaining("require-bank");
    cluster.check(cluster.submit(Spec.cores(1).by(1))).runs();
  }

  @Test
  void memoryHasADefaultAndAMaximum() {
    String policy =
        "policy.jobspec.defaults.system.memory-per-core = '1G'\npolicy.limits.job-size.max.memory = '3G'\n";
    Cluster cluster = new Cluster(policy + Cluster.nodesOf(4, 4) + "memory = '8G'\n");
    ToLongFunction<Spec> gigabytes =
        spec -> JobSize.of(cluster.job(cluster.submit(spec))).memoryBytes() >> 30;

    assertThat(gigabytes.applyAsLong(Spec.slots(1, 2))).isEqualTo(2);
    assertThat(gigabytes.applyAsLong(Spec.sharedNodes(1, 4)))
        .as("the default stops at the maximum")
        .isEqualTo(3);
    assertThat(gigabytes.applyAsLong(Spec.slots(1, 2).gigabytes(1))).isEqualTo(1);
    assertThatThrownBy(() -> cluster.submit(Spec.cores(2).gigabytes(2)))
        .hasMessageContaining("memory (4G) exceeds policy limit of 3G");
    assertThatThrownBy(() -> cluster.submit(Spec.nodes(1)))
        .hasMessageContaining("memory (unlimited)");
    assertThatThrownBy(() -> Cluster.config(policy + Cluster.nodesOf(1, 1)))
        .hasMessageContaining("no node has any memory");
    assertThatThrownBy(() -> Cluster.config(policy.replace("'3G'", "'3000'")))
        .hasMessageContaining("with its unit");
  }
}
