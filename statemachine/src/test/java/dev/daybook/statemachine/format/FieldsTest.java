package dev.daybook.statemachine.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class FieldsTest {
  private final Fields fields =
      Fields.of(
          Json.parse(
              """
      {"none":null,"list":[{"count":"x","half":1.5}],"ranks":"3-1","id":18446744073709551615}"""),
          "top");

  @Test
  void nullCountsAsAbsent() {
    assertThat(fields.keys()).containsExactly("list", "ranks", "id");
    assertThat(fields.integer("none", 0, 9, 7)).isEqualTo(7);
    assertThat(fields.bool("none", true)).isTrue();
    assertThat(fields.optionalText("none")).isNull();
    assertThat(fields.objects("none")).isEmpty();
    assertThatThrownBy(() -> fields.text("none"))
        .hasMessage("top.none: expected a string, got nothing");
  }

  @Test
  void aRefusalNamesTheField() {
    Fields element = fields.objects("list").get(0);

    assertThatThrownBy(() -> element.integer("count", 1, 9))
        .hasMessage("top.list[0].count: expected an integer from 1 to 9, got \"x\"");
    assertThatThrownBy(() -> element.integer("half", 1, 9)).hasMessageEndingWith("got 1.5");
    assertThatThrownBy(() -> element.allowOnly("count"))
        .hasMessage("top.list[0].half: unknown key; expected one of count");
    assertThatThrownBy(() -> fields.texts("list"))
        .hasMessage("top.list[0]: expected a string, got an object");
    assertThatThrownBy(() -> fields.parse("ranks", IdSet::parse))
        .hasMessageStartingWith("top.ranks: expected an idset");
  }

  @Test
  void aJobIdKeepsAllSixtyFourBits() {
    JobId largest = JobId.fromJson(fields, "id");

    assertThat(largest.decimal()).isEqualTo("18446744073709551615");
    assertThat(largest).isGreaterThan(new JobId(1));
    assertThat(JobId.fromJson(Fields.of(Json.object().set("id", largest.toJson()), ""), "id"))
        .isEqualTo(largest);
    assertThatThrownBy(() -> JobId.fromJson(fields, "ranks"))
        .hasMessageStartingWith("top.ranks: expected a job id");
  }
}
