package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.cores;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.Spec;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.JobState;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ArrayDependenciesTest {
  private final Cluster cluster =
      new Cluster(nodesOf(1, 8) + "[job-manager]\ninactive-num-limit = 2");

  private List<JobId> array(String id, int size) {
    return IntStream.range(0, size).mapToObj(index -> cluster.submit(member(id, index))).toList();
  }

  private static Spec member(String id, int index) {
    return cores(1).with("array", Json.object().put("id", id).put("index", index));
  }

  @Test
  void aJobWaitsForEveryJobOfTheArrayAcrossPurgesAndRestarts() {
    List<JobId> members = array("a", 5);
    JobId next = cluster.submit(cores(1).depends("afterok", "array:a"));

    members.subList(1, 5).forEach(member -> cluster.exit(member, 0));
    cluster.restart();
    cluster.check(next).isAt(JobState.DEPEND);

    cluster.exit(members.get(0), 0);
    cluster.check(next).runs();
  }

  @Test
  void theFirstFailureFailsItByName() {
    List<JobId> members = array("a", 3);
    JobId next = cluster.submit(cores(1).depends("afterok", "array:a"));
    JobId anyway = cluster.submit(cores(1).depends("afterany", "array:a"));

    cluster.exit(members.get(1), 1);

    cluster.check(next).failedWith("dependency", members.get(1).toString());
    cluster.check(anyway).isAt(JobState.DEPEND);
  }

  @Test
  void onlyAnotherArrayOfOnesOwnCanBeWaitedFor() {
    array("a", 2);

    assertThatThrownBy(() -> cluster.submit(cores(1).by(7).depends("afterok", "array:a")))
        .hasMessageContaining("you have no array");
    assertThatThrownBy(() -> cluster.submit(member("a", 2).depends("afterok", "array:a")))
        .hasMessageContaining("its own array");
  }
}
