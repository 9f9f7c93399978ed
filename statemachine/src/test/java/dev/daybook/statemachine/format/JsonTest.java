package dev.daybook.statemachine.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "1798198726.305198",
        "1798198726.0",
        "1798198726.5",
        "1798198720.0",
        "-1798198726.5",
        "17981987260.5",
        "0.000001",
        "0.0",
        "1.0E300",
        "18446744073709551615",
        "{\"a\":[1,-2.5,true,null,\"ƒ\\n\"],\"b\":{}}"
      })
  void textComesBackUnchanged(String text) {
    assertThat(Json.text(Json.parse(text))).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"a":1,"a":2} | duplicate key "a"
      {} {}         | more text follows
      ''            | it is empty
      {"a":[1       | end-of-input
      {"a":         | end-of-input
      [1e999]       | too large
      [NaN]         | NaN
      ["\\ud800"]   | half of a surrogate pair
      """)
  void badJsonIsRefusedWithItsPlace(String text, String problem) {
    assertThatThrownBy(() -> Json.parse(text))
        .isInstanceOf(FormatException.class)
        .hasMessageStartingWith("invalid JSON at line 1, column ")
        .hasMessageContaining(problem)
        .hasMessageNotContaining("`");
  }

  @Test
  void nestingStopsAtSixtyFourLevels() {
    byte[] tooDeep = ("[".repeat(65) + "]".repeat(65)).getBytes(UTF_8);

    assertThat(Json.parse("[".repeat(64) + "]".repeat(64)).isArray()).isTrue();
    assertThatThrownBy(() -> Json.parse(tooDeep)).hasMessageContaining("64 levels");
    assertThatThrownBy(() -> Json.parseYaml(tooDeep)).hasMessageContaining("64 levels");
  }

  @Test
  void yamlGivesTheSameTreeAsJsonHoweverItWasSaved() {
    String yaml =
        """
        # A comment.
        base: &base {count: 2, exclusive: true}
        copy: *base
        merged: {<<: *base, count: 3}

        values: [1.5, "7", ~, 2024-01-02, 5000000000, 😀]
        """;
    JsonNode json =
        Json.parse(
            """
        {"base":{"count":2,"exclusive":true},"copy":{"count":2,"exclusive":true},
         "merged":{"count":3,"exclusive":true},"values":[1.5,"7",null,"2024-01-02",5000000000,"😀"]}""");

    for (String saved :
        List.of(yaml, "\uFEFF" + yaml.replace("\n", "\r\n"), "\t" + Json.text(json))) {
      assertThat((Object) Json.parseYaml(saved.getBytes(UTF_8))).isEqualTo(json);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a: 1\na: 2",
        "a: 1\n---\nb: 2",
        "a: [1",
        "a: .inf",
        "a: *b",
        "a: &a [*a]",
        "&a {<<: *a}",
        "a: {<<: 1}",
        "[a]: 1",
        "a: !!int x",
        "a: !!float ''",
        "a: !!bool maybe",
        "a: !!java.io.File x",
        "a: !x%20 1",
        "a: !x%0A [1]",
        "a: !<%09x> {b: 1}",
        "a: \"\\UFFFFFFFF\"",
        "\ta: 1",
        "a: \0",
        ""
      })
  void badYamlIsRefused(String yaml) {
    assertThatThrownBy(() -> Json.parseYaml(yaml.getBytes(UTF_8)))
        .isInstanceOf(FormatException.class)
        .hasMessageStartingWith("invalid YAML");
  }

  @Test
  void yamlAliasesCannotMultiplyWithoutBound() {
    StringBuilder yaml = new StringBuilder("a0: &a0 [" + "x".repeat(1000) + "]\n");
    for (int i = 1; i <= 24; i++) {
      yaml.append("a%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1));
    }

    assertThatThrownBy(() -> Json.parseYaml(yaml.toString().getBytes(UTF_8)))
        .hasMessageContaining("aliases expand to more than 1M");
  }

  @Test
  void aValueIsFoundPastOthersOfItsNameAtOtherLevels() {
    String json = "{\"x\":[{\"a\":1}],\"y\":{\"a\":{\"b\":2}},\"a\":{\"c\":\"b\",\"b\":[3]}}";

    assertThat(Json.text(Json.find(json, List.of("a", "b")))).isEqualTo("[3]");
    assertThat(Json.find(json, List.of("y", "b")).isMissingNode()).isTrue();
    assertThat(Json.find(json, List.of("x", "a")).isMissingNode()).isTrue();
  }
}
