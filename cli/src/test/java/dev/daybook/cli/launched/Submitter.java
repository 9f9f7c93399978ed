package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.ConnectionException;
import dev.daybook.protocol.RefusedException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Submits real jobs without end to whatever backend listens on a socket, old or new. Each job has a
 * name and an environment of its own, and adds its name to the file "starts".
 */
final class Submitter implements AutoCloseable {
  /** Keeps the jobs from using up the cores that the members need. */
  private static final Duration PACE = Duration.ofMillis(100);

  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final Map<String, Long> acknowledged = new ConcurrentHashMap<>();
  private final AtomicInteger refusals = new AtomicInteger();
  private final Path socket;
  private final Path cwd;
  private final Future<?> stream;

  Submitter(Path socket, Path cwd) {
    this.socket = socket;
    this.cwd = cwd;
    stream = thread.scheduleWithFixedDelay(this::submit, 0, PACE.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void submit() {
    String name = UUID.randomUUID().toString();
    JsonNode request = TestJob.shell("echo $NAME >>starts").request(cwd, name);
    try (Client client = Client.connect(socket)) {
      acknowledged.put(name, client.call("job-ingest.submit", request).required("id").asLong());
    } catch (RefusedException e) {
      assertThat(e).hasMessageContaining("no majority");
      refusals.incrementAndGet();
    } catch (ConnectionException noBackend) {
      return;
    }
  }

  /** Each job's id, by its name. */
  Map<String, Long> acknowledged() {
    return acknowledged;
  }

  void awaitAcknowledgements(int more) {
    int wanted = acknowledged.size() + more;
    RealBackend.eventually()
        .failFast(this::requireGoing)
        .until(() -> acknowledged.size() >= wanted);
  }

  void awaitRefusal() {
    int before = refusals.get();
    RealBackend.eventually().failFast(this::requireGoing).until(() -> refusals.get() > before);
  }

  /** For a fault that may or may not cost the majority: nothing may hang. */
  void awaitAnswers(int more) {
    int wanted = acknowledged.size() + refusals.get() + more;
    RealBackend.eventually()
        .failFast(this::requireGoing)
        .until(() -> acknowledged.size() + refusals.get() >= wanted);
  }

  private void requireGoing() throws ExecutionException, InterruptedException {
    if (stream.isDone()) {
      stream.get();
    }
  }

  @Override
  public void close() throws InterruptedException {
    thread.shutdown();
    assertThat(thread.awaitTermination(1, TimeUnit.MINUTES)).as("no submission hangs").isTrue();
  }
}
