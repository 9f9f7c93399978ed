package dev.daybook.replay.zone;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.zone.ZoneRules;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalZoneTest {

  /** The expected hours are those of date(1), in January and in July. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "GMT+3 | -3 | -3",
        "UTC-5:30 | 5.5 | 5.5",
        "PST | 0 | 0",
        "EST | -5 | -5",
        "'' | 0 | 0",
        ":Europe/Paris | 1 | 2",
        "/usr/share/zoneinfo/Asia/Tokyo | 9 | 9",
        "CET-1CEST,M3.5.0,M10.5.0/3 | 1 | 2",
        "AEST-10AEDT,M10.1.0,M4.1.0/3 | 11 | 10",
        "<+04>-4 | 4 | 4",
        "XST8XDT | -8 | -7"
      })
  void theZoneIsTheOneThatDateWouldUse(String variable, double january, double july) {
    ZoneRules rules = LocalZone.rulesOf(variable);

    assertThat(rules.getOffset(Instant.parse("2024-01-31T00:00:00Z")).getTotalSeconds() / 3600.0)
        .isEqualTo(january);
    assertThat(rules.getOffset(Instant.parse("2024-07-01T00:00:00Z")).getTotalSeconds() / 3600.0)
        .isEqualTo(july);
  }
}
