package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(120)
class HistoryIT {
  @RegisterExtension final RealBackend backend = new RealBackend();

  @Test
  void tailGivesEveryEventOnceAcrossARestartWhetherItFollowsOrResumes() throws Exception {
    Launched follower = backend.daybook("tail", "--follow");
    backend.start();
    backend.eventlogUntilInactive(backend.submit(TestJob.shell("true")));
    String before = follower.awaitOutput("\"clean\"").out();
    List<String> seen = before.substring(0, before.lastIndexOf('\n')).lines().toList();
    String cursor = Json.parse(seen.get(seen.size() - 1)).required("cursor").asText();

    backend.kill();
    backend.start();
    backend.eventlogUntilInactive(backend.submit(TestJob.shell("echo second-job")));
    assertThat(backend.terminate()).isZero();

    Launched resumed = backend.daybook("tail", "--after", cursor);
    String whole = backend.daybook("tail").result();
    assertThat(resumed.result()).contains("second-job");
    assertThat(String.join("\n", seen) + "\n" + resumed.result()).isEqualTo(whole);
    assertThat(follower.awaitOutput(whole).out()).isEqualTo(whole);
  }

  @Test
  void replayGivesTheAnswersThatWereLiveThenAndLeavesItsSourceAlone() throws Exception {
    backend.start();
    backend.eventlogUntilInactive(backend.submit(TestJob.shell("exit 2")));
    JobId id = backend.submit(TestJob.gated("long", 0));
    changeNode("resource.drain", "node2");
    changeNode("daybook.resource-shrink", "node3");
    RealBackend.eventually().until(() -> eventlog(id).contains("\"start\""));
    Launched jobs = backend.daybook("jobs", "-a", "--json");
    List<JsonNode> events = eventlog(id).lines().map(Json::parse).toList();
    JsonNode resources = backend.client().call("daybook.resource-list", null);
    assertThat(jobs.jsonLines()).hasSize(2);
    String seq = backend.status().at("/journal/seq").asText();
    String time = Instant.now().toString();

    changeNode("daybook.resource-grow", "node3");
    Files.createFile(backend.file("long.go"));
    backend.eventlogUntilInactive(id);
    backend.kill();

    String source = fingerprint();
    for (String then : List.of("--at=" + time, "--at-seq=" + seq)) {
      Launched jobsThen = backend.daybook("replay", "jobs", "state", "--json", then);
      Launched resourcesThen = backend.daybook("replay", "resources", "state", "--json", then);
      Launched eventsThen = backend.daybook("replay", "eventlog", "state", "last", "--json", then);
      assertThat(jobsThen.jsonLines()).isEqualTo(withoutUsageSoFar(jobs.jsonLines()));
      assertThat(resourcesThen.jsonLines()).containsExactly(resources);
      assertThat(eventsThen.jsonLines()).isEqualTo(events);
    }
    assertThat(fingerprint()).isEqualTo(source);
  }

  /** What a job has used is journaled only at its end. */
  private static List<JsonNode> withoutUsageSoFar(List<JsonNode> jobs) {
    return jobs.stream()
        .map(job -> job.has("result") ? job : job.<ObjectNode>deepCopy().<JsonNode>without("usage"))
        .toList();
  }

  private void changeNode(String topic, String host) {
    backend.client().call(topic, Json.object().put("targets", host).put("reason", "fan"));
  }

  private String eventlog(JobId id) {
    ObjectNode request = Json.object().set("id", id.toJson());
    request.putArray("keys").add("eventlog");
    return backend.client().call("job-info.lookup", request).required("eventlog").asText();
  }

  /** The name, time and checksum of everything in the state directory. */
  private String fingerprint() throws Exception {
    return backend
        .launch("find", "state", "-printf", "%p %T@\\n", "-type", "f", "-exec", "cksum", "{}", "+")
        .result();
  }
}
