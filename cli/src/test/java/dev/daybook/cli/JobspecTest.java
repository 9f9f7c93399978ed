package dev.daybook.cli;

import static dev.daybook.cli.ScriptedBackend.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class JobspecTest extends CommandFixture {
  private static final String YAML =
      """
      version: 1
      resources:
        - {type: slot, count: 2, label: task, with: [{type: core, count: 1}]}
      tasks:
        - {command: [app], slot: task, count: {per_slot: 1}}
      attributes:
        system: {duration: 60, queue: low}
      """;

  /** Options, and what flux-core 0.88 made of them, less its rlimits. */
  static List<JsonNode> recorded() throws IOException {
    try (var in = JobspecTest.class.getResourceAsStream("flux-jobspecs.jsonl")) {
      return new String(in.readAllBytes(), UTF_8).lines().map(Json::parse).toList();
    }
  }

  private JsonNode jobspec(String options) {
    Result result = daybook("submit --dry-run " + options);
    assertThat(result.err()).isEmpty();
    return result.jsonLines().get(0);
  }

  @ParameterizedTest
  @MethodSource("recorded")
  void optionsMeanWhatTheyMeanToFlux(JsonNode recording) {
    List<String> arguments = new ArrayList<>(List.of("submit", "--dry-run", "--env=-*"));
    recording.get("options").forEach(option -> arguments.add(option.asText()));

    assertThat(daybook(arguments).jsonLines()).containsExactly(recording.get("jobspec"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "--mem 1.5G | /resources/0/with/1 | {'type':'memory','count':1536,'unit':'MB'}",
        "--mem 512 | /resources/0/with/1/count | 512",
        "-t 1.5 | /attributes/system/duration | 90.0",
        "--begin-time 2030-01-01T00:00Z | /attributes/system/dependencies"
            + " | [{'scheme':'begin-time','value':'1893456000.0'}]",
        "-t 500ms | /attributes/system/duration | 0.5",
        "-N2 -n8 --system-cores 4 | /resources/0/exclusive | true",
        "--system-cores 0 | /attributes/system/system-cores | 0",
        "--resilient | /attributes/system/resilient | true",
        "--simulate 2m | /attributes/system/exec | {'test':{'run_duration':'2m'}}",
        "--bank physics | /attributes/system/bank | 'physics'",
        "--cwd out | /attributes/system/cwd | '/tmp/out'",
        "-S a.b | /attributes/system/a | {'b':1}",
        "-S user.n=[2] -S .user.s=x | /attributes/user | {'n':[2],'s':'x'}",
        "--requires a --requires b | /attributes/system/constraints | {'properties':['a','b']}",
        "--env A={{id}} | /attributes/system/shell/options/env-expand | {'A':'{{id}}'}",
        "--cc 3 -n {cc} | /resources/0/count | 3",
      })
  void anOptionSetsItsField(String options, String pointer, String expected) {
    assertThat(jobspec(options + " app").at(pointer)).isEqualTo(json(expected));
  }

  @Test
  void whatFollowsTheCommandBelongsToIt() throws IOException {
    String atFile = "@" + Files.writeString(state.resolve("words"), "expanded");

    assertThat(jobspec("app -n 4 --help -- " + atFile).at("/tasks/0/command"))
        .isEqualTo(json("['app','-n','4','--help','--','" + atFile + "']"));
  }

  @Test
  void environmentRulesApplyInOrder() throws IOException {
    environment.putAll(Map.of("PATH", "/bin", "OMP_A", "1", "OMP_B", "2", "SECRET", "x"));
    Path rules = state.resolve("rules");
    Files.writeString(rules, "\uFEFF-*\r\n\r\nOMP_[A-Z]\r\n-/OMP_B/\r\nPATH=${PATH}:/opt\r\n");

    assertThat(
            jobspec("--env ^" + rules + " --env PATH --env B=$PATH$$ app")
                .at("/attributes/system/environment"))
        .isEqualTo(json("{'OMP_A':'1','PATH':'/bin:/opt','B':'/bin:/opt$'}"));
  }

  @Test
  void aRulesFileThatIncludesItselfIsRefused() throws IOException {
    Path rules = state.resolve("rules");
    Files.writeString(rules, "^" + rules);

    assertThat(daybook("submit --env ^" + rules + " app").err()).contains("files nest over 8");
  }

  @Test
  void theJobsOfAnArrayShareAnIdThatNoOtherArrayHas() {
    List<JsonNode> jobs = daybook("submit --dry-run --cc 1,7 app in{cc}").jsonLines();

    JsonNode second = jobs.get(1).at("/attributes/system");
    assertThat(jobs.get(1).at("/tasks/0/command/1").asText()).isEqualTo("in7");
    assertThat(second.at("/array/index").asInt()).isEqualTo(7);
    assertThat(second.at("/environment/FLUX_JOB_CC").asText()).isEqualTo("7");
    assertThat(second.at("/array/id"))
        .isEqualTo(jobs.get(0).at("/attributes/system/array/id"))
        .isNotEqualTo(jobspec("--cc 1,7 app").at("/attributes/system/array/id"));
  }

  @Test
  void optionsOverrideAFileWhichGetsTheCallersDirectoryAndEnvironment() {
    input = YAML;

    JsonNode jobspec = jobspec("--jobspec - -q high other");

    assertThat(jobspec.at("/resources/0/count").asInt()).isEqualTo(2);
    assertThat(jobspec.at("/tasks/0/command")).isEqualTo(json("['other']"));
    assertThat(jobspec.at("/attributes/system"))
        .isEqualTo(
            json(
                "{'duration':60,'queue':'high','cwd':'/tmp','environment':{'DAYBOOK_STATE':'%s'}}"
                    .formatted(state)));
  }

  @Test
  void aWrongOrMissingFileIsNamedInOneLine() {
    input = YAML.replace("count: 2", "count: -2");

    assertThat(daybook("submit --dry-run --jobspec -").err()).hasLineCount(1).contains("count");
    assertThat(daybook("submit --jobspec /none/job.yaml"))
        .isEqualTo(new Result(1, "", "daybook: /none/job.yaml: no such file\n"));
  }

  @Test
  void aMalformedFileIsBlamedInTheLanguageItWasWrittenIn() {
    input = "\n{\"version\": 1,\n \"tasks\": [}";
    assertThat(daybook("submit --jobspec -").err()).contains("invalid JSON at line 3");

    input = "version: 1\ntasks: [}";
    assertThat(daybook("submit --jobspec -").err()).contains("invalid YAML at line 2");
  }
}
