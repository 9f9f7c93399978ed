package dev.daybook.scheduler.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.statemachine.job.JobResult;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** {@code -Dseeds=N} runs more seeds, and {@code -Dseed=N} starts from the one that failed. */
class SimulationTest {
  private static final long FIRST_SEED = Long.getLong("seed", 0);
  private static final long SEEDS = Long.getLong("seeds", Long.getLong("seed") == null ? 50 : 1);

  @Test
  void thePromisesHoldWhateverGoesWrong() {
    LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS)
        .forEach(
            seed -> {
              try {
                new World(seed).run();
              } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("rerun with -Dseed=" + seed + ": " + e, e);
              }
            });
  }

  @Test
  void aSeedGivesTheSameHistoryEveryTime() {
    World one = new World(7);
    World other = new World(7);
    one.run();
    other.run();

    assertThat(one.log.entries().toList()).isNotEmpty().isEqualTo(other.log.entries().toList());
  }

  @Test
  void theWorkloadReachesEveryResult() {
    Set<JobResult> results = EnumSet.noneOf(JobResult.class);
    LongStream.range(0, 20)
        .forEach(seed -> new World(seed).run().jobs().forEach(job -> results.add(job.result())));

    assertThat(results).containsExactlyInAnyOrder(JobResult.values());
  }

  @Test
  void aPlantedEarlyReplyIsCaught() {
    World hasty =
        new World(1) {
          @Override
          void sync(long seq) {
            log.syncTo(seq);
            tellEngine(log.lastSeq());
          }
        };

    assertThatThrownBy(hasty::run)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("before it was durable");
  }
}
