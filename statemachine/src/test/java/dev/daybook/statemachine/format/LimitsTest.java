package dev.daybook.statemachine.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Short input that stands for a great deal is refused before it is expanded. */
class LimitsTest {
  @Test
  void aHostlistIsBoundedInHostsAndSize() {
    assertThat(Hostlist.count("n[1-1048576]")).isEqualTo(1 << 20);
    assertThatThrownBy(() -> Hostlist.expand("a,n[1-1048576]"))
        .hasMessageContaining("at most 1048576 hosts");
    assertThatThrownBy(() -> Hostlist.expand("n[0-999999999999999999]"))
        .hasMessageContaining("at most 1048576 hosts");
    assertThatThrownBy(() -> Hostlist.expand("n".repeat(200) + "[1-1000000]"))
        .hasMessageContaining("at most 32M");
    assertThatThrownBy(() -> Hostlist.expand("n".repeat(256)))
        .hasMessageContaining("at most 255 characters");
  }

  @Test
  void aConstraintIsBoundedInHostsOverAllItsTerms() {
    assertThatThrownBy(() -> ConstraintQuery.parse("host:a[1-100000] or host:b[1-100000]"))
        .hasMessage("constraints.or[1].hostlist: a constraint may name at most 131072 hosts");
  }

  @Test
  void aConstraintIsBoundedInValuesAndDepth() {
    for (String query :
        List.of(
            "a|".repeat(5000) + "a",
            "a|b ".repeat(50_000),
            "(".repeat(50_000),
            "not ".repeat(50_000))) {
      assertThatThrownBy(() -> ConstraintQuery.parse(query))
          .isInstanceOf(FormatException.class)
          .hasMessageContaining("20 levels");
    }
  }

  @Test
  void aResourceSetIsBoundedInRanks() {
    JsonNode json =
        Json.parse(
            """
        {"version":1,"execution":{"R_lite":[{"rank":"0-2000000000","children":{"core":"0"}}]}}""");

    assertThatThrownBy(() -> ResourceSet.fromJson(json))
        .hasMessage("R.execution.R_lite[0].rank: R may hold at most 1048576 ranks");
  }

  @Test
  void aRefusalIsOneShortLineWithoutTerminalCodes() {
    assertThatThrownBy(() -> IdSet.parse("1\n\033[2J" + "x".repeat(100_000)))
        .hasMessage("expected an idset such as 0-3,5, got \"1??[2J" + "x".repeat(42) + "...\"");
  }
}
