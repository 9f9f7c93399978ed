package dev.daybook.statemachine.jobspec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Constraint;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Recordings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubmissionTest {
  @ParameterizedTest
  @CsvSource({
    // File, nodes, slots, cores and GPUs per slot, exclusive, tasks, seconds, queue, name.
    "01, 0, 1, 1, 0, false, 1, 0, ,",
    "02, 0, 4, 1, 0, false, 4, 0, ,",
    "03, 0, 3, 4, 0, false, 3, 0, ,",
    "04, 2, 1, 1, 0, true, 2, 0, ,",
    "05, 2, 2, 1, 0, false, 4, 0, ,",
    "06, 3, 3, 1, 0, false, 7, 0, ,",
    "07, 1, 2, 1, 0, true, 2, 0, ,",
    "08, 0, 2, 2, 1, false, 2, 0, gpu,",
    "09, 0, 10, 1, 0, false, 10, 0, ,",
    "10, 2, 1, 1, 0, true, 6, 0, ,",
    "11, 2, 1, 1, 0, true, 2, 0, ,",
    "12, 0, 1, 1, 0, false, 1, 90, , short",
    "13, 0, 1, 1, 0, false, 1, 0, , step2",
    "14, 0, 1, 1, 0, false, 1, 0, ,",
    "15, 0, 2, 1, 0, false, 2, 0, ,",
    "16, 2, 1, 1, 0, true, 2, 1800, , nightly",
    "17, 0, 4, 2, 0, false, 4, 0, , app",
    "18, 9, 1, 1, 0, true, 9, 0, ,"
  })
  void fluxsJobspecsAreReadAndRestored(
      String file,
      int nodes,
      int slots,
      int cores,
      int gpus,
      boolean exclusive,
      int tasks,
      int seconds,
      String queue,
      String name) {
    ObjectNode flux = recorded(file);

    Submission job = Submission.parse(flux);

    Constraint constraint =
        file.equals("11") ? Constraint.fromJson(system(flux).get("constraints")) : Constraint.ANY;
    assertThat(job.jobspec().request())
        .isEqualTo(new Request(nodes, slots, cores, gpus, 0, exclusive, -1, constraint));
    assertThat(job.jobspec().tasks()).isEqualTo(tasks);
    assertThat(job.jobspec().duration()).hasSeconds(seconds);
    assertThat(job.jobspec().queue()).isEqualTo(queue);
    assertThat(job.name()).isEqualTo(name);
    assertThat((Object) flux).as("the input is left alone").isEqualTo(recorded(file));
    if (system(flux).get("environment").isEmpty()) {
      system(flux).remove("environment");
    }
    assertThat((Object) restored(job)).isEqualTo(flux);
  }

  @Test
  void theJobsOfAnArrayShareOneJobspec() {
    Submission first = Submission.parse(arrayJob(0));
    Submission second = Submission.parse(arrayJob(1));

    assertThat(second.jobspec()).isEqualTo(first.jobspec());
    assertThat(second.jobspec().arrayId()).isEqualTo("sweep");
    assertThat(second.jobspec().document()).doesNotContain("TOKEN", "#!/bin/sh");
    assertThat(second).isEqualTo(Submission.parse(arrayJob(1))).isNotEqualTo(first);
    assertThat((Object) restored(second)).isEqualTo(arrayJob(1));
    assertThat(Submission.parse(recorded("01")).secrets()).isNull();
  }

  @Test
  void aYamlJobspecCanAskForWhatOnlyDaybookHas() {
    String yaml =
        """
        version: 1
        resources:
          - type: slot
            count: 3
            label: task
            with: [{type: core, count: 2}, {type: memory, count: 512}]
        tasks:
          - {command: [/usr/bin/solve, --fast], slot: task, count: {per_slot: 1}}
        attributes:
          system:
            duration: 60
            bank: physics
            system-cores: 2
            resilient: true
            preemptible-after: 0
            exec: {test: {run_duration: 1.5s, wait_status: 256}}
        """;

    Jobspec jobspec = Submission.parse(Json.parseYaml(yaml.getBytes(UTF_8))).jobspec();

    Request request = new Request(0, 3, 2, 0, 512L << 20, false, 2, Constraint.ANY);
    assertThat(jobspec)
        .isEqualTo(
            new Jobspec(
                request,
                3,
                Duration.ofMinutes(1),
                null,
                "physics",
                null,
                true,
                Duration.ZERO,
                new Simulation(Duration.ofMillis(1500), 256),
                "solve",
                jobspec.document()));
  }

  @Test
  void attributesAreReadAsFluxsSetattrWritesThem() {
    Jobspec jobspec =
        updated(
            "01", "{'attributes.system.resilient':1,'attributes.system.exec.test.run_duration':2}");

    assertThat(jobspec.resilient()).isTrue();
    assertThat(jobspec.simulation()).isEqualTo(new Simulation(Duration.ofSeconds(2), 0));
  }

  @Test
  void aSimulationWithoutARunTimeLastsTheJobsDuration() {
    assertThat(updated("12", "{'attributes.system.exec.test':{}}").simulation())
        .isEqualTo(new Simulation(Duration.ofSeconds(90), 0));
  }

  @Test
  void dependenciesAreReadAlikeFromJobspecsAndTheCommandLine() {
    List<Dependency> dependencies = Submission.parse(recorded("13")).dependencies();

    assertThat(dependencies)
        .containsExactly(Dependency.parseUri("afterok:f2Ab9"), Dependency.parseUri("singleton"));
    assertThat((Object) dependencies.get(1).toJson())
        .isEqualTo(system(recorded("13")).at("/dependencies/1"));
    assertThatThrownBy(() -> Dependency.parseUri(":f2Ab9")).hasMessageContaining("afterok:JOBID");
  }

  @Test
  void anUpdateSetsAndRemovesKeys() {
    Jobspec jobspec =
        updated(
            "08",
            "{'attributes.system.duration':30,'attributes.system.queue':null,'resources.0.count':5}");

    assertThat(jobspec.duration()).hasSeconds(30);
    assertThat(jobspec.queue()).isNull();
    assertThat(jobspec.request().totalCores()).isEqualTo(10);
    assertThat(jobspec.request().totalGpus()).isEqualTo(5);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      version | 2 | version: expected 1
      resources | [] | resources: expected a list of one
      resources.0.count | 'x' | resources[0].count: expected an integer from 1 to
      resources.0.cuont | 1 | resources[0].cuont: unknown key
      resources.0.type | 'rack' | resources[0].type: expected node or slot
      resources.0.with.0.count | 2000000000 | resources[0].with[0].count: expected an integer
      resources.0.with.0.with | [] | resources[0].with[0].with: a slot needs at least one core
      resources.0.with.0.with.0.count | 2000000000 | resources[0].with[0].with[0].count:
      resources.0.with.0.with.0.type | 'ssd' | resources[0].with[0].with[0].type: expected core
      resources.1.count | 1 | cannot update
      version.major | 1 | cannot update
      tasks.0.slot | 'other' | tasks[0].slot: expected the slot's label
      tasks.0.command | [] | tasks[0].command: expected a program
      tasks.0.command | ['a',1] | tasks[0].command[1]: expected a string
      tasks.0.command | ['a\\u0000'] | tasks[0].command[0]: a string cannot hold NUL
      tasks.0.count | {'total':5} | tasks[0].count.total: expected an integer from 2 to 4
      tasks.0.count.total | 4 | tasks[0].count: expected either per_slot or total
      attributes.system.duration | -1 | attributes.system.duration: expected a number of seconds
      attributes.system.duration | null | attributes.system.duration: expected a number of seconds
      attributes.system.cwd | 'here' | attributes.system.cwd: expected an absolute path
      attributes.system.environment | {'N':1} | attributes.system.environment.N: expected a string
      attributes.system.environment | {'A=B':''} | attributes.system.environment.A=B:
      attributes.system.environment | {'A':'\\u0000'} | attributes.system.environment.A:
      attributes.system.files | {'../x':{}} | attributes.system.files.../x: expected a relative
      attributes.system.dependencies | [{'scheme':'after'}] | attributes.system.dependencies[0].value
      attributes.system.constraints | {'ranks':['x']} | attributes.system.constraints.ranks:
      attributes.system.array.index | -1 | attributes.system.array.index: expected an integer
      attributes.system.exec.test | {'run_duration':'soon'} | attributes.system.exec.test.run_duration
      """)
  void aWrongFieldIsNamed(String key, String value, String message) {
    assertThatThrownBy(() -> updated("05", "{'" + key + "':" + value + "}"))
        .isInstanceOf(FormatException.class)
        .hasMessageStartingWith(message);
  }

  @Test
  void eachPartHasALimit() {
    ArrayNode dependencies =
        Json.array().addAll(Collections.nCopies(10_001, Dependency.parseUri("singleton").toJson()));

    assertRefused("job", Json.object().put("name", "é".repeat(513)), "at most 1024 bytes");
    assertRefused("note", Json.array().add("x".repeat(1 << 20)), "the limit is 1M");
    assertRefused("environment", Json.object().put("A", "x".repeat(8 << 20)), "the limit is 8M");
    assertRefused("dependencies", dependencies, "at most 10000");
    assertRefused("note", Json.parse("[".repeat(46) + "]".repeat(46)), "deeper than 48 levels");
  }

  private static void assertRefused(String attribute, JsonNode value, String problem) {
    ObjectNode jobspec = recorded("01");
    system(jobspec).set(attribute, value);
    assertThatThrownBy(() -> Submission.parse(jobspec))
        .isInstanceOf(FormatException.class)
        .hasMessageContaining(problem);
  }

  private static ObjectNode arrayJob(int index) {
    ObjectNode jobspec = recorded("16");
    system(jobspec).putObject("array").put("id", "sweep").put("index", index);
    system(jobspec).putObject("job").put("name", "part" + index);
    system(jobspec).putObject("environment").put("TOKEN", "t" + index).putNull("UNSET");
    return jobspec;
  }

  private static Jobspec updated(String file, String singleQuotedJson) {
    return Submission.parse(recorded(file))
        .jobspec()
        .updated((ObjectNode) Json.parse(singleQuotedJson.replace('\'', '"')));
  }

  private static ObjectNode restored(Submission job) {
    return Submission.restore(job.jobspec().toJson(job.name(), job.arrayIndex()), job.secrets());
  }

  private static ObjectNode recorded(String file) {
    return Recordings.json("jobspecs/" + file + ".json");
  }

  private static ObjectNode system(ObjectNode jobspec) {
    return jobspec.withObject("/attributes/system");
  }
}
