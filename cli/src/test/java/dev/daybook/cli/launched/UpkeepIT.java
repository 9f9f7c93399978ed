package dev.daybook.cli.launched;

import static dev.daybook.cli.launched.RealBackend.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code purge} and the {@code journal} commands, through the real launcher. */
class UpkeepIT {
  @RegisterExtension final RealBackend backend = new RealBackend();

  @Test
  void aRestoredBackupDoesNotRunARunningJobAgain() throws Exception {
    backend.start();
    JobId running = backend.submit(TestJob.gated("job", 0));
    eventually().until(() -> Files.exists(backend.file("job.starts")));

    JsonNode backup = backend.daybook("journal", "backup", "copy", "--json").jsonLines().get(0);
    assertThat(backend.daybook("journal", "verify", "--state", "copy").result())
        .contains(backup.required("digest").asText(), "ok");
    backend.kill();
    replaceStateWith("copy");
    backend.start();

    assertThat(backend.eventlogUntilInactive(running).findValuesAsText("name"))
        .contains("exception");
    assertThat(Files.readAllLines(backend.file("job.starts"))).hasSize(1);
  }

  @Test
  void verifyFindsADamagedWatermarkAndSalvageGetsPastIt() throws Exception {
    backend.start();
    JobId id = backend.submit(TestJob.shell("true"));
    backend.eventlogUntilInactive(id);
    backend.kill();
    Files.writeString(backend.state().resolve("journal/watermark"), "not what it was");

    Launched verify = backend.daybook("journal", "verify", "--json");
    assertThat(verify.exitCode()).isOne();
    assertThat(Json.parse(verify.out()).at("/problems/0/message").asText()).contains("watermark");
    assertThat(verify.err()).contains("1 problem", "salvage");
    assertThat(backend.daybook("journal", "salvage", "copy").result())
        .contains("watermark", "salvaged up to record");
    replaceStateWith("copy");
    backend.start();

    assertThat(backend.job(id).path("success").asBoolean()).isTrue();
  }

  @Test
  void purgeCountsUntilForcedAndRefusesARunningJob() throws Exception {
    backend.start();
    JobId running = backend.submit(TestJob.gated("job", 0));
    List<JobId> ended = new ArrayList<>();
    for (int count = 0; count < 5; count++) {
      ended.add(backend.submit(TestJob.shell("true")));
      backend.eventlogUntilInactive(ended.get(count));
    }

    assertThat(backend.daybook("purge").result()).contains("would purge 5 inactive jobs");
    assertThat(backend.daybook("purge", "-f", "--num-limit=3", "--age-limit=1h").result())
        .isEqualTo("purged 2 inactive jobs, leaving 3\n");
    Launched named = backend.daybook("purge", "-f", running.decimal(), ended.get(4).decimal());
    assertThat(named.exitCode()).isOne();
    assertThat(named.err()).contains("cannot purge active job");
    assertThat(named.out()).isEqualTo("purged 1 inactive job, leaving 2\n");
    backend.kill();
    backend.start();

    JsonNode stats = backend.client().call("job-list.job-stats", null);
    assertThat(stats.at("/job_states/inactive").asInt()).isEqualTo(2);
    assertThat(stats.path("inactive_purged").asInt()).isEqualTo(3);
  }

  private void replaceStateWith(String name) throws Exception {
    Path state = backend.state();
    Files.move(state, backend.file("old-state"));
    Files.move(backend.file(name), state);
  }
}
