package dev.daybook.replay.why;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.scheduler.fake.FakeLog;
import dev.daybook.scheduler.simulation.World;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Holds {@code why} against what the scheduler really did, in the histories of the fault
 * simulation.
 */
class DiagnosisSimulationTest {
  private static final long SEEDS = Long.getLong("seeds", 40);

  /** What a job may be said to wait for just before it is given resources. */
  private static final Set<Cause> PASSABLE =
      Set.of(Cause.UNKNOWN, Cause.BEHIND_HIGHER_PRIORITY, Cause.RESOURCES_BUSY);

  private final Set<Cause> seen = EnumSet.noneOf(Cause.class);

  @Test
  void everyWaitHasACauseAndNoJobStartsAgainstOne() {
    for (long seed = 0; seed < SEEDS; seed++) {
      Map<Long, Timestamp> rests = new HashMap<>();
      World world =
          new World(seed) {
            @Override
            protected void atRest(long seq, Timestamp now) {
              rests.put(seq, now);
            }
          };
      world.run();
      check(world.log, rests, seed);
    }

    assertThat(seen)
        .contains(
            Cause.HELD,
            Cause.QUEUE_STOPPED,
            Cause.RESOURCES_BUSY,
            Cause.NODES_UNAVAILABLE,
            Cause.RESERVATION,
            Cause.BEHIND_HIGHER_PRIORITY,
            Cause.RUN_HOOK);
  }

  private void check(FakeLog log, Map<Long, Timestamp> rests, long seed) {
    State state = new State();
    Diagnosis diagnosis = new Diagnosis(state);
    for (long seq = 1; seq <= log.lastSeq(); seq++) {
      Transaction record = log.transaction(seq);
      for (Entry entry : record.entries()) {
        if (entry instanceof Entry.OfJob ofJob) {
          Job before = state.jobs().find(ofJob.id());
          if (isPlacedWithoutVictims(before, ofJob.event())) {
            assertThat(diagnosis.of(before, record.time()))
                .as("seed %d, record %d", seed, seq)
                .matches(
                    reason ->
                        PASSABLE.contains(reason.cause())
                            || reason.detail().contains("dispatch.window"));
          }
          Job after = state.apply(record.time(), ofJob.id(), ofJob.event());
          diagnosis.onJob(before == null ? after : before, after, ofJob.event());
        } else {
          state.apply(record.time(), ((Entry.OfCluster) entry).event());
          diagnosis = diagnosis.after(((Entry.OfCluster) entry).event());
        }
      }
      for (Job job : rests.containsKey(seq) ? state.jobs() : List.<Job>of()) {
        if (job.state() == JobState.SCHED) {
          Reason reason = diagnosis.of(job, rests.get(seq));
          assertThat(reason.cause())
              .as("job %s at seed %d, record %d", job, seed, seq)
              .isNotEqualTo(Cause.UNKNOWN);
          seen.add(reason.cause());
        }
      }
    }
  }

  private static boolean isPlacedWithoutVictims(Job job, JobEvent event) {
    return event instanceof JobEvent.Dispatch hold
        ? hold.victims().isEmpty()
        : event.type() == JobEventType.ALLOC && job.hold() == null;
  }
}
