package dev.daybook.bench.load;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.protocol.Client;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;

/** A client of one server. For one thread at a time. */
public final class Load implements AutoCloseable {
  private static final int IN_FLIGHT = 256;

  private static final long MIN_POLL_NANOS = 2_000_000;
  static final Duration PATIENCE = Duration.ofMinutes(10);

  private final Client client;
  private final PipelinedSubmitter submitter;

  public Load(Server server) throws IOException {
    client = Client.connect(server.socket());
    submitter = new PipelinedSubmitter(server.socket());
  }

  public void submit(int count, IntFunction<Work> jobs) throws IOException {
    submitter.submit(count, IN_FLIGHT, jobs);
  }

  public JobId submit(Work job) throws IOException {
    return new JobId(submitter.submit(1, 1, unused -> job).path("id").asLong());
  }

  public JsonNode call(String topic, JsonNode request) {
    return client.call(topic, request);
  }

  public void setQueueStarted(boolean started) {
    call(
        "job-manager.queue-start",
        Json.object().put("start", started).put("all", true).put("nocheckpoint", false));
  }

  public JsonNode stats() {
    return call("job-list.job-stats", Json.object());
  }

  /** Lists jobs with all their attributes, and returns how many there were. */
  public int list(JsonNode constraint) {
    ObjectNode request = Json.object().put("max_entries", 0).set("constraint", constraint);
    request.putArray("attrs").add("all");
    AtomicInteger listed = new AtomicInteger();
    client.stream("job-list.list", request, some -> listed.addAndGet(some.path("jobs").size()));
    return listed.get();
  }

  public long jobsIn(String state) {
    return stats().path("job_states").path(state).asLong();
  }

  public void awaitJobsIn(String state, long count) {
    await(() -> jobsIn(state) >= count);
  }

  /** Waits for so many jobs to end, purged ones too, and requires that all succeeded. */
  public void awaitEnded(long count) {
    await(
        () -> {
          JsonNode stats = stats();
          if (stats.path("failed").asLong() + stats.path("timeout").asLong() > 0) {
            throw new IllegalStateException("jobs failed: " + stats);
          }
          return stats.at("/job_states/inactive").asLong() + stats.path("inactive_purged").asLong()
              >= count;
        });
  }

  /**
   * Polls a condition at intervals of a hundredth of the time waited, which adds little load and
   * little error.
   */
  public void await(BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      long waited = System.nanoTime() - start;
      if (waited > PATIENCE.toNanos()) {
        throw new IllegalStateException("gave up after " + PATIENCE + ", at " + stats());
      }
      LockSupport.parkNanos(Math.max(MIN_POLL_NANOS, waited / 100));
    }
  }

  @Override
  public void close() throws IOException {
    client.close();
    submitter.close();
  }
}
