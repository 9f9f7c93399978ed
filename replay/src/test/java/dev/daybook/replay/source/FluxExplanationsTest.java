package dev.daybook.replay.source;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.replay.user.UserNames;
import dev.daybook.replay.why.Explanation;
import dev.daybook.replay.why.Interval;
import dev.daybook.replay.why.RootCause;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The recorded jobs are named for what befell them, and their explanations must say the same. */
class FluxExplanationsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      outage-restart | waits-for-undrain            | nodes-unavailable      | node5 drained
      outage-restart | down-pending-needs-lost-node | nodes-unavailable      | node5 down
      outage-restart | sched-across-restart         | backend-down           | not running
      outage-restart | held-across-restart          | held                   | held by user
      outage-restart | depend-across-restart        | dependency             | after-success=ƒD8PgFmy
      outage-restart | shrink-pending-still-fits    | resources-busy         | fHoEj3om
      lifecycle      | cancel-in-prio-wait          | priority               | its priority
      lifecycle      | expedited                    | resources-busy         | f9Cu2Th1
      lifecycle      | singleton                    | dependency             | singleton
      lifecycle      | waits-for-drained-node       | nodes-unavailable      | node3 drained (bad DIMM)
      lifecycle      | waits-for-stopped-queue      | unknown                | the source does not say
      lifecycle      | active-sched-behind          | behind-higher-priority | fNxZL3mh
      """)
  void aWaitHasItsCause(
      String instance, String name, String cause, String detail, @TempDir Path dir)
      throws IOException {
    assertThat(why(instance, name, dir).intervals())
        .filteredOn(interval -> interval.from().until(interval.to()).toMillis() > 250)
        .map(Interval::reason)
        .anyMatch(
            reason -> reason.cause().label().equals(cause) && reason.describe().contains(detail));
  }

  @ParameterizedTest
  @CsvSource({
    "down-running-on-lost-node, down node5",
    "shrink-running-on-lost-node, shrink node3",
    "shrink-pending-needs-all-nodes, shrink node3"
  })
  void aLostNodeIsTheRootCause(String name, String loss, @TempDir Path dir) throws IOException {
    RootCause root = requireNonNull(why("outage-restart", name, dir).rootCause());
    ClusterEvent.NodeChange change = requireNonNull(root.nodeEvent()).event();
    assertThat(change.eventName() + " " + change.nodelist()).isEqualTo(loss);
  }

  @Test
  void aHoldNamesItsUserAsThisHostKnowsThem(@TempDir Path dir) throws IOException {
    assertThat(why("outage-restart", "held-across-restart", dir).intervals())
        .map(interval -> interval.reason().describe())
        .contains("held by user " + UserNames.of(1001));
  }

  @Test
  void aChainOfDependenciesLeadsToTheFirstFailure(@TempDir Path dir) throws IOException {
    RootCause root = requireNonNull(why("lifecycle", "dep-chain", dir).rootCause());
    assertThat(root.chain())
        .map(Job::name)
        .containsExactly("dep-chain", "afterok-on-fails", "dep-target-fails");
    assertThat(root.failure()).isEqualTo("exit code 1");
  }

  private static Explanation why(String instance, String name, Path dir) throws IOException {
    Imported imported = Imported.of(instance, "all", dir);
    return imported.why(
        imported.jobs().stream()
            .filter(job -> job.name().equals(name))
            .max(Comparator.comparing(Job::id))
            .orElseThrow());
  }
}
