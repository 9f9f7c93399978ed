package dev.daybook.backend.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.scheduler.command.Report;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The run hook's calls in flight, each of which is reported exactly once. The dispatcher bounds
 * them by its window, and makes one at a time for each job.
 */
final class HookCalls implements PluginRequests {
  private static final int MAX_REASON_CHARACTERS = 1024;

  private record Call(Job job, long number, long madeNanos) {
    ObjectNode toJson() {
      ObjectNode json = Json.object().put("id", job.id().value()).put("userid", job.userid());
      json.set("jobspec", job.jobspecJson());
      return json.set(
          "R", requireNonNull(job.hold()).resources().shifted(job.clockOffset()).toJson());
    }
  }

  private final Consumer<Report> reports;
  private final Queue<Call> unsent = new ConcurrentLinkedQueue<>();
  private final Map<JobId, Call> sent = new LinkedHashMap<>();

  HookCalls(Consumer<Report> reports) {
    this.reports = reports;
  }

  /** For the engine's thread. */
  void add(Job job, long number) {
    unsent.add(new Call(job, number, System.nanoTime()));
  }

  @Override
  public @Nullable Supplier<ObjectNode> next() {
    Call call = unsent.poll();
    if (call == null) {
      return null;
    }
    sent.put(call.job.id(), call);
    return call::toJson;
  }

  @Override
  public void answer(Fields answer) {
    JobId id = JobId.fromJson(answer, "id");
    if (!answer.node().path("accept").isBoolean()) {
      throw answer.expected("accept", "true or false");
    }
    String refusal = answer.bool("accept", false) ? null : reason(answer);
    Call call = sent.remove(id);
    if (call == null) {
      throw answer.error("id", "no call about job " + id.decimal() + " is in flight");
    }
    report(call, refusal);
  }

  private static String reason(Fields answer) {
    String reason = answer.optionalText("reason");
    return reason == null || reason.isBlank() ? "the run hook gave no reason" : reason;
  }

  @Override
  public boolean isEmpty() {
    return sent.isEmpty() && unsent.isEmpty();
  }

  @Override
  public boolean isOverdue(Duration timeout) {
    Call oldest = sent.isEmpty() ? unsent.peek() : sent.values().iterator().next();
    return oldest != null
        && Duration.ofNanos(System.nanoTime() - oldest.madeNanos).compareTo(timeout) > 0;
  }

  @Override
  public void pluginIsDown(String problem) {
    sent.values().forEach(call -> report(call, problem));
    sent.clear();
    for (Call call = unsent.poll(); call != null; call = unsent.poll()) {
      report(call, problem);
    }
  }

  private void report(Call call, @Nullable String refusal) {
    reports.accept(
        new Report.HookAnswer(call.job.id(), call.number, refusal == null ? null : cut(refusal)));
  }

  /** By way of UTF-8, since a service's text may hold half a pair, which cannot be journaled. */
  private static String cut(String reason) {
    int[] kept = reason.codePoints().limit(MAX_REASON_CHARACTERS).toArray();
    return new String(new String(kept, 0, kept.length).getBytes(UTF_8), UTF_8);
  }
}
