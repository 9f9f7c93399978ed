package dev.daybook.scheduler.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TomlTest {
  @Test
  void infMeansTheSameWithoutItsQuotes() {
    assertThat(Json.text(Toml.parse("a = inf\nb = [1.5, +inf]\nc.d = \"inf\"")))
        .isEqualTo("{\"a\":\"inf\",\"b\":[1.5,\"inf\"],\"c\":{\"d\":\"inf\"}}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"nan", "-inf", "1e999", "-5e505571555", "[1, nan]"})
  void numberThatCannotBeJournaledIsRefusedByItsKey(String value) {
    assertThatThrownBy(() -> Toml.parse("[priority]\nhalf-life = " + value))
        .isInstanceOf(FormatException.class)
        .hasMessage("priority.half-life: expected a finite number or inf");
  }

  @Test
  void nestingStopsAtSixtyFourLevels() {
    assertThat(Json.parse(Json.text(Toml.parse("a.".repeat(63) + "a = 1"))).has("a")).isTrue();
    assertThatThrownBy(() -> Toml.parse("a.".repeat(64) + "a = 1"))
        .hasMessage("nested deeper than 64 levels");
    assertThatThrownBy(() -> Toml.parse("a.".repeat(100_000) + "a = 1"))
        .isInstanceOf(FormatException.class)
        .hasMessageContaining("nesting depth");
  }
}
