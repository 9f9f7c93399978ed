package dev.daybook.backend.attached.scripts;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.protocol.Errno;
import dev.daybook.scheduler.command.Report;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells Flux's shells and job-exec about a job, and logs a refusal. Any thread may call it. */
final class JobControl {
  private static final Logger LOG = LoggerFactory.getLogger(JobControl.class);

  private static final int WARNING = 1;

  private final Broker broker;
  private final Consumer<Report> reports;

  JobControl(Broker broker, Consumer<Report> reports) {
    this.reports = reports;
    this.broker = broker;
  }

  /** The event is not private, or the shells of guests would not get it. */
  void signal(Job job, int signal) {
    String topic = "shell-" + job.id().decimal() + ".kill";
    logFailure(
        job,
        topic,
        broker.publish(topic, false, Json.object().put("signum", signal)),
        problem -> {});
  }

  void setExpiration(Job job, Timestamp expiration) {
    ObjectNode request = Json.object().set("id", job.id().toJson());
    request.put(
        "expiration", expiration.equals(Timestamp.NEVER) ? 0 : job.dated(expiration).seconds());
    logFailure(
        job,
        "job-exec.expiration",
        broker.call("job-exec.expiration", request),
        problem ->
            reports.accept(
                new Report.Failed(
                    job.id(),
                    "exec",
                    WARNING,
                    "job-exec did not take the new expiration: " + problem)));
  }

  /**
   * Logs a refusal, unless it only says that job-exec does not know a job which has yet to start or
   * has ended.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Its failure is logged.
  private static void logFailure(
      Job job, String topic, CompletableFuture<JsonNode> answer, Consumer<String> onFault) {
    answer.exceptionally(
        failure -> {
          RemoteExit refusal = RemoteExit.refused(failure);
          // ENOSYS means that job-exec is not loaded yet, and ECONNRESET that the relay was lost.
          if (!Set.of(Errno.ENOENT, Errno.ENOSYS, Errno.ECONNRESET).contains(refusal.errnum())) {
            onFault.accept(refusal.error());
            LOG.warn("{} failed for job {}: {}", topic, job.id().f58Plain(), refusal.error());
          }
          return Json.object();
        });
  }
}
