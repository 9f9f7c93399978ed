package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static dev.daybook.scheduler.fake.Spec.cores;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.FakeClock;
import dev.daybook.scheduler.fake.Spec;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.JobState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DependenciesTest {
  private final Cluster cluster = new Cluster(nodesOf(1, 8));

  @ParameterizedTest
  @CsvSource({
    "after,       succeeds, true",
    "after,       neverRuns, false",
    "afterany,    fails, true",
    "afterany,    neverRuns, true",
    "afterok,     succeeds, true",
    "afterok,     fails, false",
    "afterok,     neverRuns, false",
    "afternotok,  succeeds, false",
    "afternotok,  fails, true",
    "afternotok,  isCancelled, true",
    "afternotok,  neverRuns, false",
    "afterexcept, succeeds, false",
    "afterexcept, fails, false",
    "afterexcept, isCancelled, true",
    "afterexcept, neverRuns, false"
  })
  void eachSchemeMeansWhatItDoesInFlux(String scheme, String antecedentsFate, boolean met) {
    JobId antecedent = cluster.submit(cores(1).urgency(0));
    JobId early = cluster.submit(cores(1).depends(scheme, antecedent));
    cluster.restart();
    cluster.check(early).isAt(JobState.DEPEND);

    if (!antecedentsFate.equals("neverRuns")) {
      cluster.urgency(antecedent, 16);
    }
    switch (antecedentsFate) {
      case "succeeds" -> cluster.exit(antecedent, 0);
      case "fails" -> cluster.exit(antecedent, 1);
      default -> cluster.cancel(antecedent);
    }

    Spec late = cores(1).depends(scheme, antecedent);
    if (met) {
      cluster.check(early).runs();
      cluster.check(cluster.submit(late)).runs();
    } else {
      cluster.check(early).failedWith("dependency", antecedent.toString());
      assertThatThrownBy(() -> cluster.submit(late))
          .hasMessageStartingWith("dependency: " + scheme);
    }
  }

  @Test
  void afterIsMetAsSoonAsTheAntecedentStarts() {
    JobId antecedent = cluster.submit(cores(1));

    cluster.check(cluster.submit(cores(1).depends("after", antecedent))).runs();
  }

  @Test
  void aJobWaitsForAllItsDependenciesAndEachIsAddedOnce() {
    JobId one = cluster.submit(cores(1));
    JobId two = cluster.submit(cores(1));
    JobId job =
        cluster.submit(
            cores(1)
                .depends("afterok", one)
                .depends("afterok", one.decimal())
                .depends("afterok", two));

    cluster.exit(one, 0);
    assertThat(cluster.job(job).openDependencies()).containsExactly("after-success=" + two);
    cluster.exit(two, 0);

    cluster.check(job).runs().logged(2, "dependency-add");
  }

  @Test
  void aFailureCascadesDownALongChain() {
    JobId first = cluster.submit(cores(1));
    JobId last = first;
    for (int i = 0; i < 5000; i++) {
      last = cluster.submit(cores(1).depends("afterok", last));
    }

    cluster.exit(first, 1);

    cluster.check(last).failedWith("dependency", "never started");
  }

  @Test
  void beginTimeIsByTheWallClock() {
    long inAnHour = (long) FakeClock.START.seconds() + 3600;
    JobId job = cluster.submit(cores(1).depends("begin-time", inAnHour));
    cluster.restart();

    cluster.clock.step(Duration.ofMinutes(50));
    cluster.settle();
    cluster.advance(599);
    cluster.check(job).isAt(JobState.DEPEND);
    cluster.advance(1);

    cluster.check(job).runs();
  }

  @Test
  void singletonsOfOneUserAndNameRunOneAtATimeAfterTheOthers() {
    JobId plain = cluster.submit(cores(1).named("step"));
    JobId first = cluster.submit(cores(1).named("step").depends("singleton", ""));
    JobId cancelled = cluster.submit(cores(1).named("step").depends("singleton", ""));
    JobId last = cluster.submit(cores(1).named("step").depends("singleton", ""));
    cluster.check(cluster.submit(cores(1).by(7).named("step").depends("singleton", ""))).runs();
    cluster.check(first).isAt(JobState.DEPEND);

    cluster.exit(plain, 0);
    cluster.cancel(cancelled);
    cluster.restart();
    cluster.check(last).isAt(JobState.DEPEND);
    cluster.exit(first, 1);

    cluster.check(last).runs();
  }

  @Test
  void eachUsersNamesAreCountedOnceWheneverTheirFirstSingletonComes() {
    List<JobId> plain = new ArrayList<>();
    List<JobId> singletons = new ArrayList<>();
    for (long user = 7; user <= 9; user++) {
      if (user == 9) {
        cluster.restart();
      }
      plain.add(cluster.submit(cores(1).by(user).named("step").urgency(0)));
      singletons.add(cluster.submit(cores(1).by(user).named("step").depends("singleton", "")));
    }
    for (int turn = 0; turn < plain.size(); turn++) {
      cluster.check(singletons.get(turn)).isAt(JobState.DEPEND);
      cluster.cancel(plain.get(turn));
      cluster.check(singletons.get(turn)).runs();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "afterok, f2Ab9, job not found",
    "afterok, nonsense, nonsense",
    "someday, 1, unknown scheme",
    "begin-time, soon, epoch seconds",
    "singleton, '', require a job name"
  })
  void aWrongDependencyIsNamed(String scheme, String value, String message) {
    assertThatThrownBy(() -> cluster.submit(cores(1).depends(scheme, value)))
        .hasMessageContaining(message);
  }
}
