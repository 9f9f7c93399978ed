package dev.daybook.scheduler.execution;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.scheduler.core.AllocationManager;
import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.jobspec.TimeWarning;
import java.util.Optional;

/**
 * Signals a running job shortly before its time limit, if it asked for that. The {@code
 * time-warning} event keeps a restart from doing so again. Under Flux the job's shell does this.
 */
public final class TimeWarnings implements AllocationManager {
  private final Ledger ledger;
  private final ExecutorDriver executor;
  private final Deadlines<JobId> warnings;

  public TimeWarnings(Ledger ledger, ExecutorDriver executor) {
    this.ledger = ledger;
    this.executor = executor;
    this.warnings = new Deadlines<>(ledger);
  }

  @Override
  public void recover(Job job) {
    if (job.holdsResources()) {
      warnings.set(job.id(), dueOf(job));
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    switch (event.type()) {
      case START, RESOURCE_UPDATE, SUSPEND, RESUME, FINISH, EXCEPTION ->
          warnings.set(after.id(), dueOf(after));
      default -> {}
    }
  }

  private static Timestamp dueOf(Job job) {
    if (!job.isComputing() || job.started() == null || job.expiration().equals(Timestamp.NEVER)) {
      return Timestamp.NEVER;
    }
    return warningOf(job)
        .filter(warning -> !job.hasLogged(eventOf(job, warning)))
        .map(warning -> job.expiration().minus(warning.timeLeft()))
        .orElse(Timestamp.NEVER);
  }

  private static Optional<TimeWarning> warningOf(Job job) {
    // Few jobs ask for one, so most are spared the parsing.
    if (!job.jobspec().document().contains("\"signal\"")) {
      return Optional.empty();
    }
    try {
      JsonNode options = job.jobspecJson().at("/attributes/system/shell/options");
      return options.isObject() ? TimeWarning.read(Fields.of(options, "")) : Optional.empty();
    } catch (FormatException refusedAtLaunch) {
      return Optional.empty();
    }
  }

  /** It names the time limit, so that a job whose limit is changed is warned again. */
  private static JobEvent eventOf(Job job, TimeWarning warning) {
    return new JobEvent.Other(
        "time-warning",
        Json.text(
            Json.object()
                .put("signum", warning.signal())
                .put("duration", Fsd.seconds(job.jobspec().duration()))));
  }

  @Override
  public Timestamp due() {
    return warnings.earliest();
  }

  @Override
  public void work() {
    warnings.drain(
        ledger.now(),
        id -> {
          Job job = ledger.state().job(id);
          TimeWarning warning = warningOf(job).orElseThrow();
          executor.signal(ledger.post(id, eventOf(job, warning)), warning.signal());
        });
  }
}
