package dev.daybook.backend.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.scheduler.config.JournalConfig;
import dev.daybook.statemachine.format.Timestamp;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SnapshotScheduleTest {
  private static final Timestamp TODAY = Timestamp.EPOCH;
  private static final Timestamp TOMORROW = TODAY.plus(Duration.ofDays(1));

  private static SnapshotSchedule after(long replayedBytes, long snapshotBytes, Duration age) {
    JournalConfig config = new JournalConfig(100, age, Duration.ZERO, 0);
    return new SnapshotSchedule(() -> config, -replayedBytes, snapshotBytes, TODAY);
  }

  @Test
  void whatAStartReplayedCountsTowardsTheNext() {
    assertThat(after(99, 10, Duration.ZERO).isDue(0, TOMORROW)).isFalse();
    assertThat(after(99, 10, Duration.ZERO).isDue(1, TODAY)).isTrue();
  }

  @Test
  void aLargeStateWaitsForAsMuchJournalAsItself() {
    assertThat(after(0, 5000, Duration.ZERO).isDue(4999, TODAY)).isFalse();
    assertThat(after(0, 5000, Duration.ZERO).isDue(5000, TODAY)).isTrue();
  }

  @Test
  void ageCountsOnlyIfSomethingWasAppended() {
    SnapshotSchedule schedule = after(0, 10, Duration.ofDays(1));
    assertThat(schedule.isDue(0, TOMORROW)).isFalse();
    assertThat(schedule.isDue(1, TODAY)).isFalse();
    assertThat(schedule.isDue(1, TOMORROW)).isTrue();
  }

  @Test
  void aRestartOfALongQueueCallsForOneHoweverFewItsBytes() {
    SnapshotSchedule schedule = after(0, 5000, Duration.ZERO);
    assertThat(schedule.isDueByEvents(2000, 1000)).isFalse();
    assertThat(schedule.isDueByEvents(1_999_999, 1_000_000)).isFalse();
    assertThat(schedule.isDueByEvents(2_000_000, 1_000_000)).isTrue();

    schedule.taken(1, 2_000_000, 5000, TODAY);
    assertThat(schedule.isDueByEvents(3_000_000, 1_000_000)).isFalse();
  }
}
