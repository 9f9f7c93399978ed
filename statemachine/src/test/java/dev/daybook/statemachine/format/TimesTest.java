package dev.daybook.statemachine.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimesTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
  private static final Timestamp NOW =
      Timestamp.ofSeconds((double) Instant.parse("2024-01-31T23:30:00Z").getEpochSecond());

  @ParameterizedTest
  @CsvSource({
    "Now, 2024-01-31T23:30:00Z",
    "-2h, 2024-01-31T21:30:00Z",
    "+30m, 2024-02-01T00:00:00Z",
    "1700000000.305198, 2023-11-14T22:13:20.305198Z",
    "2030-01-01T00:00Z, 2030-01-01T00:00:00Z",
    "2024-07-01t12:00:01.25, 2024-07-01T10:00:01.250Z",
    "' 2024-07-01 12:00:00 -0700 ', 2024-07-01T19:00:00Z",
    "2024-07-01 12:00 UTC, 2024-07-01T12:00:00Z",
    "2024/7/1, 2024-06-30T22:00:00Z",
    "03:12, 2024-01-31T02:12:00Z",
    "00:30, 2024-01-31T23:30:00Z",
    "Yesterday 03:12, 2024-01-31T02:12:00Z",
    "03:12 tomorrow, 2024-02-02T02:12:00Z",
    "yesterday, 2024-01-30T23:30:00Z",
    "2024-10-27 02:30+01:00, 2024-10-27T01:30:00Z"
  })
  void timesAreReadAsPeopleTypeThem(String text, Instant expected) {
    assertThat(Times.parse(text, NOW, Times.Day.PAST, BERLIN.getRules()).toInstant())
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "01/02/2024, YYYY-MM-DD",
    "1.2.24 10:00, YYYY-MM-DD",
    "20240102, YYYY-MM-DD",
    "2024-10-27 02:30, comes twice",
    "2024-03-31 02:30, is skipped",
    "2024-02-30, is not a time",
    "25:00, is not a time",
    "1700000000000, seconds since 1970",
    "+inf, expected a time",
    "'', expected a time"
  })
  void anUnclearTimeIsRefusedWithAHint(String text, String hint) {
    assertThatThrownBy(() -> Times.parse(text, NOW, Times.Day.PAST, BERLIN.getRules()))
        .isInstanceOf(FormatException.class)
        .hasMessageContaining(hint);
  }

  @ParameterizedTest
  @CsvSource({
    "00:10, 2024-02-01T23:10:00Z",
    "00:30, 2024-01-31T23:30:00Z",
    "02:00, 2024-02-01T01:00:00Z"
  })
  void aComingTimeOfDayIsTheNextSuchTime(String text, Instant expected) {
    assertThat(Times.parse(text, NOW, Times.Day.COMING, BERLIN.getRules()).toInstant())
        .isEqualTo(expected);
  }

  @Test
  void arithmeticSaturates() {
    assertThat(NOW.plus(Duration.ofSeconds(Long.MAX_VALUE))).isEqualTo(Timestamp.NEVER);
    assertThat(Timestamp.NEVER.minus(Duration.ofDays(1))).isEqualTo(Timestamp.NEVER);
    assertThat(NOW.until(Timestamp.NEVER).toNanos()).isPositive();
    assertThat(NOW.until(NOW.minus(Duration.ofMillis(1500)))).isEqualTo(Duration.ofMillis(-1500));
    assertThat(Fsd.parse("1e300d").toDays()).isEqualTo(106_751);
  }

  @Test
  void onlyZeroAndInfinityMeanNoLimit() {
    assertThat(Fsd.parse("inf")).isZero();
    assertThat(Fsd.parse("0")).isZero();
    assertThat(Fsd.parse("1e-9")).isEqualTo(Duration.ofNanos(1000));
  }
}
