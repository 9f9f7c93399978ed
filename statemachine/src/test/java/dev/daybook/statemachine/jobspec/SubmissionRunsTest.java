package dev.daybook.statemachine.jobspec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Json;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubmissionRunsTest {
  private static final String TEMPLATE =
      """
      {"version": 1, "resources": [
        {"type": "slot", "count": 1, "label": "task", "with": [{"type": "core", "count": 1}]}],
       "tasks": [{"command": ["app"], "slot": "task", "count": {"per_slot": 1}}],
       "attributes": {"user": {"name": "é"}, "system": {"duration": 60, "job": {"name": %s},
         "array": {"id": "sweep", "index": %s}, "environment": %s,
         "files": {"script": {"mode": 33216, "data": "#!/bin/sh"}},
         "dependencies": [{"scheme": "singleton", "value": ""}]}}}""";

  private final SubmissionRuns runs = new SubmissionRuns();

  @BeforeEach
  void seeTwoOfAnArray() {
    learn(job("\"a\"", "0", "{\"CC\": \"0\"}"));
    assertThat(runs.recognise(job("\"b\"", "1", "{\"CC\": \"1\"}"))).isNull();
    learn(job("\"b\"", "1", "{\"CC\": \"1\"}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      "c"                | 2          | {"CC": "2"}
      "n\\u00e4me, \\"}" | 2147483647 | {"A": "}", "B": null}
      null               | null       | {}
      """)
  void theRestAreReadAsInFull(String name, String index, String environment) {
    byte[] text = job(name, index, environment);
    assertThat(runs.recognise(text)).isEqualTo(Submission.parse(Json.parse(text)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      7                   | 2   | {}
      "a\\u0000"          | 2   | {}
      "\\ud800"           | 2   | {}
      \uFEFF"c"           | 2   | {}
      "c", "name": "d"    | 2   | {}
      "c"}, "x": {"y": 1  | 2   | {}
      "c"                 | -1  | {}
      "c"                 | 2 3 | {}
      "c"                 | 2   | {"A": 1}
      "c"                 | 2   | {"A=": "1"}
      "c"                 | 2   | {"A": "\\u0000"}
      "c"                 | 2   | {"A": "1", "A": "2"}
      "c"                 | 2   | {}, "queue": "other"
      """)
  void aFaultOrAnyOtherChangeIsLeftToTheFullReading(String name, String index, String environment) {
    assertThat(runs.recognise(job(name, index, environment))).isNull();
  }

  @Test
  void noDamageIsTakenForWhatItIsNot() {
    Random random = new Random(1);
    byte[] whole = job("\"a longer name\"", "123456", "{\"CC\": \"2\", \"HOME\": \"/home/u\"}");
    int recognised = 0;
    for (int trial = 0; trial < 20_000; trial++) {
      byte[] text =
          Arrays.copyOf(whole, whole.length + (trial % 50 == 0 ? random.nextInt(-3, 4) : 0));
      text[random.nextInt(text.length)] = (byte) random.nextInt(trial % 2 == 0 ? 128 : 256);
      Submission job = runs.recognise(text);
      if (job != null) {
        recognised++;
        assertThat(job).isEqualTo(Submission.parse(Json.parse(text)));
      }
    }
    assertThat(recognised).isGreaterThan(100);
  }

  @Test
  void whatDidNotVaryMustStayTheSame() {
    learn(job("\"c\"", "1", "{\"CC\": \"1\"}"));
    byte[] next = job("\"d\"", "1", "{\"CC\": \"1\"}");
    assertThat(runs.recognise(next)).isEqualTo(Submission.parse(Json.parse(next)));
    assertThat(runs.recognise(job("\"d\"", "1", "{\"CC\": \"2\"}"))).isNull();
  }

  private void learn(byte[] text) {
    JsonNode tree = Json.parse(text);
    runs.learn(text, tree, Submission.parse(tree));
  }

  private static byte[] job(String name, String index, String environment) {
    return TEMPLATE.formatted(name, index, environment).getBytes(UTF_8);
  }
}
