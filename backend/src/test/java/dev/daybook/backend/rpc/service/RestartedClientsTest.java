package dev.daybook.backend.rpc.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.Daemon;
import dev.daybook.backend.Daemons;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.Message;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.query.JobAttributes;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a restart, or a client's leaving, keeps of memos and waits. It is what Flux keeps. */
@SuppressWarnings("try") // A daemon is used through its socket.
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RestartedClientsTest {
  private static final int WAITABLE = 4;

  @Test
  void aVolatileMemoIsShownButNeitherLoggedNorKept(@TempDir Path root) throws IOException {
    StateDirectory dir = new StateDirectory(root.resolve("state"));
    JsonNode id;
    try (Daemon daemon = Daemons.start(dir, null);
        Client client = Client.connect(dir.socket())) {
      id = submitHeld(client);
      memo(client, id, "{'memo':{'a':1,'b':1}}");
      memo(client, id, "{'memo':{'a':null,'b':2,'c':2},'volatile':true}");
      memo(client, id, "{'memo':{'b':3}}");

      assertThat(memos(client, id)).isEqualTo(json("{'b':3,'c':2}"));
      JsonNode log = client.call("job-info.lookup", json("{'keys':['eventlog']}").set("id", id));
      assertThat(log.path("eventlog").asText().lines().filter(line -> line.contains("memo")))
          .hasSize(2);
      client.call("daybook.journal-snapshot", null);
    }
    Job stored = Rebuild.of(dir, Until.END).state().job(new JobId(id.asLong()));
    assertThat(JobAttributes.memos(stored)).as("replay has it").isEqualTo(json("{'b':3,'c':2}"));

    try (Daemon daemon = Daemons.start(dir, null);
        Client client = Client.connect(dir.socket())) {
      assertThat(memos(client, id)).isEqualTo(json("{'a':1,'b':3}"));
    }
  }

  @Test
  void aJobCanBeWaitedForOnceAfterEachStart(@TempDir Path root) throws IOException {
    StateDirectory dir = new StateDirectory(root.resolve("state"));
    JsonNode any = json("{'id':-1}");
    JsonNode id;
    try (Daemon daemon = Daemons.start(dir, null);
        Client client = Client.connect(dir.socket())) {
      id = submitHeld(client);
      client.call("job-manager.raise", json("{'type':'cancel','severity':0}").set("id", id));
      assertThat(client.call("job-manager.wait", any).path("id")).isEqualTo(id);
    }
    try (Daemon daemon = Daemons.start(dir, null);
        Client client = Client.connect(dir.socket())) {
      assertThat(client.call("job-manager.wait", any).path("id")).isEqualTo(id);
      assertThatThrownBy(() -> client.call("job-manager.wait", any))
          .hasMessageContaining("no more waitable jobs");
    }
  }

  @Test
  void aWaiterWhoLeftAtOnceDoesNotKeepTheJobFromTheNext(@TempDir Path root) throws IOException {
    StateDirectory dir = new StateDirectory(root.resolve("state"));
    try (Daemon daemon = Daemons.start(dir, null);
        Client client = Client.connect(dir.socket())) {
      JsonNode id = submitHeld(client);
      JsonNode thisJob = json("{}").set("id", id);
      try (Wire hasty = new Wire(dir.socket())) {
        // Looking up the user that it names takes longer than leaving does.
        hasty.send(
            Message.request("job-manager.wait", thisJob, 1, false).from(61000, Message.ROLE_OWNER));
        hasty.send(
            Message.request(
                "job-manager.memo", json("{'memo':{'left':1}}").set("id", id), 2, false));
      }
      await().pollInSameThread().until(() -> memos(client, id).has("left"));

      client.call("job-manager.raise", json("{'type':'cancel','severity':0}").set("id", id));

      assertThat(client.call("job-manager.wait", thisJob).path("id")).isEqualTo(id);
    }
  }

  private static JsonNode submitHeld(Client client) {
    ObjectNode request = GuestClient.submission(ThisUser.ID, GuestClient.jobspec(), 0);
    return client.call("job-ingest.submit", request.put("flags", WAITABLE)).path("id");
  }

  private static void memo(Client client, JsonNode id, String request) {
    client.call("job-manager.memo", json(request).set("id", id));
  }

  private static JsonNode memos(Client client, JsonNode id) {
    return client
        .call("job-list.list-id", json("{'attrs':['annotations']}").set("id", id))
        .at("/job/annotations/user");
  }

  private static ObjectNode json(String text) {
    return (ObjectNode) Json.parse(text.replace('\'', '"'));
  }
}
