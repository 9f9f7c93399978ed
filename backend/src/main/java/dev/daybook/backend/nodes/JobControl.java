package dev.daybook.backend.nodes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.broker.Broker;
import dev.daybook.backend.protocol.Errno;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.util.Base64;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells Flux's shells and job-exec about a job, and logs a refusal. Any thread may call it. */
final class JobControl {
  private static final Logger LOG = LoggerFactory.getLogger(JobControl.class);

  private final Broker broker;

  JobControl(Broker broker) {
    this.broker = broker;
  }

  /** The event is not private, or the shells of guests would not get it. */
  void signal(Job job, int signal) {
    byte[] payload = (Json.text(Json.object().put("signum", signal)) + "\0").getBytes(UTF_8);
    ObjectNode event =
        Json.object()
            .put("topic", "shell-" + job.id().decimal() + ".kill")
            .put("flags", 0)
            .put("payload", Base64.getEncoder().encodeToString(payload));
    send(job, "event.publish", event);
  }

  void setExpiration(Job job, Timestamp expiration) {
    ObjectNode request = Json.object().set("id", job.id().toJson());
    request.put("expiration", expiration.equals(Timestamp.NEVER) ? 0 : expiration.seconds());
    send(job, "job-exec.expiration", request);
  }

  /** It is no fault that job-exec does not know a job which has yet to start, or has ended. */
  @SuppressWarnings("FutureReturnValueIgnored") // Its failure is logged.
  private void send(Job job, String topic, JsonNode body) {
    broker
        .call(topic, body)
        .exceptionally(
            failure -> {
              Outcome refusal = Outcome.refused(failure);
              if (refusal.errnum() != Errno.ENOENT) {
                LOG.warn("{} failed for job {}: {}", topic, job.id().f58Plain(), refusal.error());
              }
              return body;
            });
  }
}
