package dev.daybook.statemachine.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClockOffsetsTest {
  /** From 100 to 200 the wall clock was 1,000 s ahead. */
  private static final ClockOffsets WRONG_FOR_A_WHILE =
      ClockOffsets.NONE
          .after(Timestamp.ofSeconds(100), Duration.ofSeconds(1000))
          .after(Timestamp.ofSeconds(200), Duration.ZERO);

  @ParameterizedTest
  @CsvSource({"50, 50", "250, 250", "1150, 1150", "150, 99.999999"})
  void aDateIsTheLastInstantThatHadItOrElseTheOneBeforeTheJump(double date, double time) {
    assertThat(WRONG_FOR_A_WHILE.toJournal(Timestamp.ofSeconds(date)))
        .isEqualTo(Timestamp.ofSeconds(time));
  }
}
