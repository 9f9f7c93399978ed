package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.cores;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static dev.daybook.scheduler.fake.Spec.sharedNodes;
import static dev.daybook.scheduler.fake.Spec.slots;
import static dev.daybook.statemachine.event.ClusterEventType.DRAIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.Spec;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.jobspec.Request;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.state.State;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlacementTest {
  private static final String SYSTEM_CORES = nodesOf(2, 44) + "system-cores = \"0-1,22-23\"\n";

  private static String racks(int... sizes) {
    return IntStream.range(0, sizes.length)
        .mapToObj(
            rack ->
                "[[resource.config]]\nhosts = \"r%dn[0-%d]\"\ncores = \"0-3\"\ngpus = \"0-1\"\nmemory = \"8G\"\nrack = \"r%d\"\n"
                    .formatted(rack, sizes[rack] - 1, rack))
        .collect(Collectors.joining());
  }

  @Test
  void aJobTakesTheSmallestRackThatHoldsItOrElseAsFewAsItCan() {
    Cluster cluster = new Cluster(racks(2, 5, 3, 1, 4));

    cluster.check(cluster.submit(nodes(3))).runsOn("r2n[0-2]");
    cluster.check(cluster.submit(nodes(8))).runsOn("r1n[0-4],r4n[0-2]");
  }

  @Test
  void smallJobsArePackedSoThatWholeNodesStayFree() {
    Cluster cluster = new Cluster(racks(2, 2));
    JobId whole = cluster.submit(nodes(1));
    cluster.check(cluster.submit(cores(2))).runsOn("r0n1");
    cluster.exit(whole, 0);

    cluster.check(cluster.submit(cores(1))).runsOn("r0n1");
    cluster.check(cluster.submit(cores(2))).runsOn("r0n0");
    cluster.check(cluster.submit(cores(1))).runsOn("r0n1");
  }

  @Test
  void aJobCanHaveFortyFortyTwoOrFortyFourCores() {
    assertThat(coresGiven(SYSTEM_CORES, sharedNodes(1, 40))).isEqualTo("2-21,24-43");
    assertThat(coresGiven(SYSTEM_CORES, nodes(1))).isEqualTo("0-43");
    assertThat(coresGiven(SYSTEM_CORES, nodes(1).systemCores(4))).isEqualTo("2-21,24-43");
    assertThat(coresGiven(SYSTEM_CORES, nodes(1).systemCores(2))).isEqualTo("2-43");
    assertThat(coresGiven(SYSTEM_CORES, nodes(1).systemCores(0))).isEqualTo("0-43");
    assertThat(coresGiven(SYSTEM_CORES, nodes(1).systemCores(6))).isEqualTo("2-21,24-41");
    assertThat(coresGiven("[resource]\nexclusive-system-cores = false\n" + SYSTEM_CORES, nodes(1)))
        .isEqualTo("2-21,24-43");
  }

  @Test
  void coresLeftToTheSystemGoToNoOtherJob() {
    Cluster cluster = new Cluster(SYSTEM_CORES);
    cluster.submit(nodes(2).systemCores(6));

    cluster.check(cluster.submit(cores(1))).waits();
  }

  @Test
  void aRequestThatNeedsSystemCoresIsToldTheOptionThatWorks() {
    assertThatThrownBy(() -> coresGiven(SYSTEM_CORES, sharedNodes(1, 42)))
        .hasMessageContaining("reserved for the system")
        .hasMessageContaining("-x or --system-cores 2");
    assertThatThrownBy(() -> coresGiven(SYSTEM_CORES, sharedNodes(1, 45)))
        .hasMessageNotContaining("system");
  }

  @Test
  void anAllocationTooLargeForARecordFailsItsJobAndNotTheBackend() {
    String scattered = IdSet.of(IntStream.range(0, 400).map(core -> 2 * core).toArray()).toString();
    String entry = "[[resource.config]]\nhosts = '%s'\ncores = '%s'\n";
    // Like nodes compress in the inventory. Their shares differ once every other one has a job.
    Cluster cluster = new Cluster(entry.formatted("n[0-2999]", scattered));
    String everyOther =
        IdSet.of(IntStream.range(0, 1500).map(rank -> 2 * rank).toArray()).toString();
    cluster.submit(sharedNodes(1500, 1).requires("rank:" + everyOther));

    cluster.check(cluster.submit(sharedNodes(3000, 399))).failedWith("alloc", "too scattered");
    cluster.check(cluster.submit(nodes(1500))).runs();
  }

  private static String coresGiven(String toml, Spec spec) {
    Cluster cluster = new Cluster(toml);
    return cluster.job(cluster.submit(spec)).resources().shares().get(0).cores().toString();
  }

  @Test
  void thePrunedMatcherFindsAPlacementExactlyWhenBruteForceDoes() {
    Set<Boolean> outcomes = new HashSet<>();
    for (long seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      Cluster cluster = new Cluster(racks(random.nextInt(2, 4), random.nextInt(2, 4), 3));
      cluster.nodes(DRAIN, String.valueOf(random.nextInt(7)));
      for (int i = 0; i < 40; i++) {
        Spec spec =
            random.nextInt(4) == 0
                ? nodes(random.nextInt(1, 4))
                : random.nextBoolean()
                    ? sharedNodes(random.nextInt(1, 5), random.nextInt(1, 4))
                    : slots(random.nextInt(1, 7), random.nextInt(1, 3));
        spec = random.nextInt(3) == 0 ? spec.gpus(1) : spec.gigabytes(random.nextInt(1, 5));
        spec = random.nextInt(3) == 0 ? spec.requires("-rank:1-2") : spec;
        boolean fits =
            fitsByBruteForce(cluster.state(), spec.toCommand().submission().jobspec().request());

        JobId id = cluster.submit(spec);

        assertThat(cluster.job(id).state() == JobState.RUN)
            .as("seed %d, job %d", seed, i)
            .isEqualTo(fits);
        outcomes.add(fits);
        if (!fits || random.nextInt(3) == 0) {
          cluster.cancel(fits ? cluster.executor.running().get(0) : id);
        }
      }
    }
    assertThat(outcomes).containsExactlyInAnyOrder(true, false);
  }

  /** Puts slots on each node one at a time, working from the jobs alone. */
  private static boolean fitsByBruteForce(State state, Request request) {
    int nodes = 0;
    int slots = 0;
    for (Node node : state.resources().nodes()) {
      long cores = 4;
      long gpus = 2;
      long memory = 8L << 30;
      for (ResourceSet.Share share :
          state
              .holders()
              .flatMap(job -> job.resources().shares().stream())
              .filter(held -> held.rank() == node.rank())
              .toList()) {
        cores -= share.cores().size();
        gpus -= share.gpus().size();
        memory -= share.memoryBytes();
      }
      boolean usable =
          node.state() == NodeState.UP
              && request.constraint().select(state.resources()).contains(node.rank())
              && (cores == 4 || !request.exclusive());
      int here = 0;
      while (usable
          && (here + 1L) * request.coresPerSlot() <= cores
          && (here + 1L) * request.gpusPerSlot() <= gpus
          && (here + 1) * request.memoryPerSlot() <= memory) {
        here++;
      }
      slots += here;
      nodes += here >= request.slots() ? 1 : 0;
    }
    return request.nodes() > 0 ? nodes >= request.nodes() : slots >= request.slots();
  }
}
