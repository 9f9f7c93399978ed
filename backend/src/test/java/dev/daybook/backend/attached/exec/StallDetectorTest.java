package dev.daybook.backend.attached.exec;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class StallDetectorTest {
  private long nanos;
  private final StallDetector detector = new StallDetector(() -> nanos);

  @Test
  void aStallIsKnownBeforeTheNextTickAndUntilItsMessagesHaveBeenRead() {
    runFor(20);
    assertThat(detector.isCatchingUp()).isFalse();

    nanos += Duration.ofSeconds(3).toNanos();
    assertThat(detector.isCatchingUp()).isTrue();
    runFor(19);
    assertThat(detector.isCatchingUp()).isTrue();
    runFor(1);
    assertThat(detector.isCatchingUp()).isFalse();
  }

  private void runFor(int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
      nanos += StallDetector.TICK.toNanos();
      detector.tick();
    }
  }
}
