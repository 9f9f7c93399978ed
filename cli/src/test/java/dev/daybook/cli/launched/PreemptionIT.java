package dev.daybook.cli.launched;

import static dev.daybook.cli.launched.RealBackend.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(240)
class PreemptionIT {
  /** Works in the test's directory, notes each run, and waits for a file that holds its code. */
  private static final String SCRIPT =
      "cd ${FLUX_JOB_TMPDIR%/state/*};"
          + " echo $FLUX_JOB_ID $FLUX_JOB_USERID $FLUX_JOB_RANKS $FLUX_JOB_NODELIST >>$0.starts;"
          + " until [ -s $0.go ]; do sleep 0.02; done; echo last words >&2; exit $(cat $0.go)";

  private static final String CONFIG =
      """
      [[resource.config]]
      hosts = "node0"
      cores = "0"

      [policy.jobspec.defaults.system]
      queue = "low"

      [queues.low]
      preempt-mode = "suspend"

      [queues.high]
      tier = 10

      [priority]
      type = "multifactor"

      [job-manager]
      prolog.command = ["sh", "-c", "%s", "prolog"]
      epilog.command = ["sh", "-c", "%s", "epilog"]
      """;

  @RegisterExtension final RealBackend backend = new RealBackend(CONFIG.formatted(SCRIPT, SCRIPT));

  @Test
  void aProcessIsStoppedForAPreemptorAndContinuedAcrossACrash() throws Exception {
    release("prolog", 0);
    release("epilog", 0);
    backend.start();
    JobId low = backend.submit(TestJob.shell("echo $$ >low.starts; exec sleep 600"));
    String pid = awaitStart("low");
    backend.daybook("submit", "-q", "high", "sh", "-c", TestJob.gated("high", 0).script()).result();
    awaitStart("high");
    assertThat(stateOf(pid)).isEqualTo('T');

    backend.kill();
    assertThat(stateOf(pid)).isEqualTo('T');
    backend.start();
    Launched jobs = backend.daybook("jobs");
    Launched resume = backend.daybook("resume", low.decimal());
    assertThat(jobs.result()).contains("SUSPENDED");
    assertThat(resume.exitCode()).isZero();
    assertThat(resume.err()).contains("once its cores are free");
    assertThat(stateOf(pid)).isEqualTo('T');

    release("high", 0);
    eventually().until(() -> stateOf(pid) == 'S');

    backend.daybook("suspend", low.decimal()).result();
    assertThat(stateOf(pid)).isEqualTo('T');
    JsonNode resumed =
        backend.client().call("daybook.resume", Json.object().put("id", low.value()));
    assertThat(resumed.required("waiting").asBoolean()).isFalse();
    eventually().until(() -> stateOf(pid) == 'S');

    backend.submit(TestJob.shell("true"));
    Launched priority = backend.daybook("priority", "last");
    Launched shares = backend.daybook("shares", "--json");
    assertThat(priority.result()).containsPattern("size +1.000000 +1000 +1000.0");
    assertThat(shares.jsonLines()).map(row -> row.path("factor").asDouble()).containsExactly(0.5);
  }

  @Test
  void aPrologAndAnEpilogEachRunOnceThoughTheBackendIsKilledDuringThem() throws Exception {
    backend.start();
    JobId id = backend.submit(TestJob.shell("echo >>job.starts"));
    awaitStart("prolog");
    backend.kill();
    backend.start();
    assertThat(events(id)).contains("prolog-start").doesNotContain("prolog-finish", "start");

    release("prolog", 0);
    awaitStart("epilog");
    backend.kill();
    backend.start();
    assertThat(events(id)).contains("epilog-start").doesNotContain("epilog-finish", "clean");

    release("epilog", 3);
    assertThat(backend.eventlogUntilInactive(id).findValuesAsText("name"))
        .containsOnlyOnce("prolog-start", "epilog-start")
        .containsSubsequence("prolog-finish", "start", "finish", "epilog-finish", "free", "clean");
    String run = id + " " + ThisUser.ID + " 0 node0";
    assertThat(Files.readAllLines(backend.file("prolog.starts"))).containsExactly(run);
    assertThat(Files.readAllLines(backend.file("epilog.starts"))).containsExactly(run);
    assertThat(Files.readAllLines(backend.file("job.starts"))).hasSize(1);
    assertThat(backend.daemon().err()).contains("exit code 3", "last words");

    Launched nodes = backend.daybook("resource", "list");
    backend.daybook("purge", "--force").result();
    assertThat(nodes.result()).contains("epilog failed for job " + id.f58Plain());
    for (String spool : List.of("spool/prolog", "spool/epilog")) {
      eventually()
          .until(
              () ->
                  backend
                          .state()
                          .resolve(spool)
                          .toFile()
                          .list((dir, name) -> name.startsWith(id.decimal()))
                          .length
                      == 0);
    }
  }

  private List<String> events(JobId id) {
    var request = Json.object().put("id", id.value());
    request.putArray("keys").add("eventlog");
    String eventlog = backend.client().call("job-info.lookup", request).path("eventlog").asText();
    return eventlog.lines().map(line -> Json.parse(line).path("name").asText()).toList();
  }

  private void release(String name, int code) throws IOException {
    Files.writeString(backend.file(name + ".go"), code + "\n");
  }

  private String awaitStart(String name) throws IOException {
    Path starts = backend.file(name + ".starts");
    eventually().until(() -> Files.exists(starts) && Files.readString(starts).endsWith("\n"));
    return Files.readString(starts).strip();
  }

  private static char stateOf(String pid) throws IOException {
    String stat = Files.readString(Path.of("/proc", pid, "stat"));
    return stat.charAt(stat.lastIndexOf(')') + 2);
  }
}
