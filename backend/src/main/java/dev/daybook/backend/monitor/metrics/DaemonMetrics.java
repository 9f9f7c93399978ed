package dev.daybook.backend.monitor.metrics;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.rpc.Outages;
import dev.daybook.journal.Journal;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.core.Follower;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.StateView;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** All the metrics of a running backend. */
public final class DaemonMetrics implements AutoCloseable {
  private final Meters meters = new Meters();
  private final StateGauges gauges = new StateGauges(meters);
  private final BankMetrics banks;
  private final EngineThread thread;
  private final Outages outages;
  private final Supplier<CompletableFuture<JsonNode>> status;

  /** The engine must not be running yet. The status is that of {@code daybook.status}. */
  public DaemonMetrics(
      Engine engine,
      EngineThread thread,
      Outages outages,
      Journal journal,
      Supplier<CompletableFuture<JsonNode>> status) {
    this.thread = thread;
    this.outages = outages;
    this.status = status;
    EventMetrics events = new EventMetrics(meters);
    StateView state = engine.events().state();
    banks = new BankMetrics(meters, state);
    engine
        .events()
        .addFollower(
            new Follower() {
              @Override
              public void onJob(Job before, Job after, JobEvent event) {
                events.onJob(state.time(), before, after, event);
                banks.onJob(state.time(), before, after);
              }
            });
    Timer passes =
        meters.histogram("pass", "Time that one step of a scheduling pass took", Meters.BRIEF);
    Timer syncs = meters.histogram("journal.sync", "Time that one group commit took", Meters.BRIEF);
    engine.timePasses(passes::record);
    journal.timeSyncs(syncs::record);
    FunctionCounter.builder("journal.records", journal, Journal::lastSeq)
        .description("Records ever appended")
        .register(meters.registry());
  }

  public void recovered(Duration took) {
    gauges.set(
        "recovery.seconds",
        "Time from the start of recovery until the backend served",
        Fsd.seconds(took));
  }

  /** In an outage it has only what the status says, since nothing else is known to be true. */
  public CompletableFuture<String> scrape() {
    return outages
        .<Optional<String>>orInstead(
            () -> scrapeAll().thenApply(Optional::of), cause -> Optional.empty())
        .thenCompose(
            text ->
                text.map(CompletableFuture::completedFuture)
                    .orElseGet(() -> status.get().thenApply(DaemonMetrics::renderAlone)));
  }

  private static String renderAlone(JsonNode status) {
    try (Meters few = new Meters()) {
      setFromStatus(status, new StateGauges(few));
      return few.scrape();
    }
  }

  /** Counters run ahead of the disk, so the text waits at the gate like any other answer. */
  private CompletableFuture<String> scrapeAll() {
    CompletableFuture<JsonNode> updated =
        thread
            .ask(
                view -> {
                  gauges.update(view.state());
                  banks.advanceTo(view.now());
                  return view.lastSeq();
                })
            .thenCompose(unused -> status.get());
    return updated.thenApplyAsync(this::render).thenCompose(text -> thread.ask(view -> text));
  }

  private String render(JsonNode now) {
    setFromStatus(now, gauges);
    return meters.scrape();
  }

  private static void setFromStatus(JsonNode now, StateGauges gauges) {
    JsonNode journal = now.path("journal");
    gauges.set(
        "degraded", "1 if daybook status lists a problem", now.path("problems").isEmpty() ? 0 : 1);
    gauges.set(
        "journal.size.bytes",
        "Disk that the journal, snapshots and blobs use",
        journal.path("bytes").asLong());
    gauges.set(
        "journal.free.bytes",
        "Space left on the journal's disk",
        journal.path("free_bytes").asLong());
    gauges.set(
        "snapshot.age.seconds",
        "Age of the latest snapshot; NaN if there is none",
        journal.at("/snapshot/age").asDouble(Double.NaN));
    for (JsonNode member : now.path("replicas")) {
      String name = member.path("name").asText();
      gauges.set(
          "replica.reachable",
          "1 if this member of the group answers",
          member.path("reachable").asBoolean() ? 1 : 0,
          "member",
          name);
      gauges.set(
          "replica.seq",
          "The last record in this member's state directory",
          member.path("seq").asLong(),
          "member",
          name);
    }
  }

  @Override
  public void close() {
    meters.close();
  }
}
