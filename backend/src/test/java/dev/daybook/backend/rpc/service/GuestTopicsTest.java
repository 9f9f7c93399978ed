package dev.daybook.backend.rpc.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.Daemon;
import dev.daybook.backend.Daemons;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.Json;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Sends every topic that the daemon serves as a guest, with a request about another's job. */
@Timeout(30)
class GuestTopicsTest {
  private static final long ME = ThisUser.ID;

  /** Besides each service's ping. */
  private static final Set<String> ANSWERED_FOR_ANYONE =
      Set.of(
          "attr.get",
          "config.get",
          "event.subscribe",
          "event.unsubscribe",
          "groups.get",
          "state-machine.get",
          "resource.status",
          "resource.sched-status",
          "job-list.list",
          "job-list.list-id",
          "job-list.list-attrs",
          "job-list.job-stats",
          "job-list.stats-get",
          "job-info.eventlog-watch-cancel",
          "job-manager.alloc-query",
          "job-manager.history.get",
          "job-manager.stats-get",
          "job-manager.queue-list",
          "job-manager.queue-status",
          "daybook.status",
          "daybook.priority",
          "daybook.shares",
          "daybook.usage",
          "daybook.past-jobs",
          "daybook.resource-list",
          "daybook.reservation-list");

  private static final Set<String> FOR_ONES_OWN_JOBS =
      Set.of(
          "job-ingest.submit",
          "job-info.lookup",
          "job-info.eventlog-watch",
          "job-manager.raise",
          "job-manager.raiseall",
          "job-manager.kill",
          "job-manager.killall",
          "job-manager.memo",
          "job-manager.getattr",
          "job-manager.urgency",
          "job-manager.update",
          "daybook.why",
          "daybook.output-remove");

  @Test
  void aGuestLearnsNoSecretAndChangesNothing(@TempDir Path root) throws IOException {
    StateDirectory dir = new StateDirectory(root.resolve("state"));
    String config = "[[resource.config]]\nhosts = 'node0'\ncores = '0'\n[queues.size]\n";
    try (Daemon daemon = Daemons.start(dir, Files.writeString(root.resolve("site.toml"), config));
        Client owner = Client.connect(dir.socket())) {
      ObjectNode submission = GuestClient.submission(ME, GuestClient.jobspec(), 0);
      JsonNode request =
          aboutJob(owner.call("job-ingest.submit", submission).path("id"))
              .put("topic", "heartbeat.pulse")
              .setAll(submission);
      JsonNode journal = owner.call("daybook.status", null).at("/journal/seq");

      assertThat(Daemons.topicsOf(daemon))
          .containsAll(ANSWERED_FOR_ANYONE)
          .containsAll(FOR_ONES_OWN_JOBS);
      for (String topic : Daemons.topicsOf(daemon)) {
        try (Wire wire = new Wire(dir.socket())) {
          boolean streams = topic.matches(".*(watch|journal|usage|past-jobs)");
          check(
              topic,
              wire.ask(
                  Message.request(topic, request, 1, streams).from(ME + 1, Message.ROLE_USER)));
        }
      }
      assertThat(owner.call("daybook.status", null).at("/journal/seq")).isEqualTo(journal);
    }
  }

  private static void check(String topic, Message answer) {
    if (ANSWERED_FOR_ANYONE.contains(topic)) {
      assertThat(Json.text(answer.result())).as(topic).doesNotContain("secret");
    } else if (topic.endsWith(".ping")) {
      assertThat(answer.result().path("rolemask").asInt() & Message.ROLE_OWNER).as(topic).isZero();
    } else {
      assertThat(answer.errnum()).as(topic).isEqualTo(Errno.EPERM);
      if (!FOR_ONES_OWN_JOBS.contains(topic)) {
        assertThat(answer.errorText()).as(topic).isEqualTo("Request requires owner credentials");
      }
    }
  }

  /** Has what each of the topics needs. The name is that of both an attribute and a queue. */
  private static ObjectNode aboutJob(JsonNode id) {
    return ((ObjectNode)
            Json.parse(
                """
        {"name": "size", "attrs": ["all"], "keys": ["J", "jobspec"], "path": "guest.output", "slice": "[:1]",
         "matchtag": 9, "type": "cancel", "severity": 0, "states": 62, "signum": 9, "memo": {"a": 1},
         "updates": {"attributes.system.duration": 1}}
        """))
        .put("userid", ME)
        .set("id", id);
  }
}
