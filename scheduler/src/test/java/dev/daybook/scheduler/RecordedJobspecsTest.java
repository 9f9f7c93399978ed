package dev.daybook.scheduler;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.scheduler.command.Submit;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.jobspec.Submission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Flux's own jobspecs, on the inventory that they were recorded on. */
class RecordedJobspecsTest {
  private static final Path RECORDINGS =
      Path.of("../statemachine/src/test/resources/flux/jobspecs");

  private final Cluster cluster =
      new Cluster(
          nodesOf(4, 8)
              + """
      [[resource.config]]
      hosts = "n[2-3]"
      gpus = "0-1"
      properties = ["gpu"]
      [[resource.config]]
      hosts = "n[0-1,3]"
      properties = ["ssd"]
      [policy.jobspec.defaults.system]
      queue = "all"
      [queues.all]
      [queues.gpu]
      requires = ["gpu"]
      """);

  static Stream<JsonNode> recordings() throws IOException {
    return Files.readAllLines(RECORDINGS.resolve("index.jsonl")).stream().map(Json::parse);
  }

  /**
   * The nodes may differ from those that Flux chose, so GPUs count only where they were asked for.
   */
  @ParameterizedTest
  @MethodSource("recordings")
  void eachHasTheOutcomeThatItHadInFlux(JsonNode recording) throws IOException {
    Submit submit = new Submit(Cluster.OWNER, Submission.parse(read(recording.get("file"))), 16, 0);
    cluster.clock.step(Duration.ofDays(-365));
    cluster.settle();
    switch (recording.get("outcome").asText()) {
      case "ran" -> {
        ResourceSet ours = cluster.job(cluster.run(submit).id()).resources();
        ResourceSet fluxs = ResourceSet.fromJson(read(recording.get("R")));
        assertThat(ours.shares()).hasSameSizeAs(fluxs.shares());
        assertThat(ours.coreCount()).isEqualTo(fluxs.coreCount());
        assertThat(ours.slots()).isEqualTo(fluxs.slots());
        assertThat(ours.expiration().equals(Timestamp.NEVER))
            .isEqualTo(fluxs.expiration().equals(Timestamp.NEVER));
        if (submit.submission().jobspec().request().gpusPerSlot() > 0) {
          assertThat(gpus(ours)).isEqualTo(gpus(fluxs));
        }
      }
      case "waits in DEPEND" -> cluster.check(cluster.run(submit).id()).isAt(JobState.DEPEND);
      case "rejected" ->
          assertThatThrownBy(() -> cluster.run(submit).id())
              .hasMessageStartingWith(recording.get("error").asText());
      default ->
          assertThatThrownBy(() -> cluster.run(submit).id())
              .hasMessageStartingWith("unsatisfiable request");
    }
  }

  private static JsonNode read(JsonNode name) throws IOException {
    return Json.parse(Files.readAllBytes(RECORDINGS.resolve(name.asText())));
  }

  private static int gpus(ResourceSet resources) {
    return resources.shares().stream().mapToInt(share -> share.gpus().size()).sum();
  }
}
