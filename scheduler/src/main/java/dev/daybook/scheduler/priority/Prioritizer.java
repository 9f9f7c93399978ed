package dev.daybook.scheduler.priority;

import dev.daybook.scheduler.config.PriorityConfig;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.core.WorkQueue;
import dev.daybook.scheduler.port.PrioritySource;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.util.OptionalLong;

/**
 * Gets a priority for each job that enters PRIORITY, and for all after a reload. Hold and expedite
 * bypass the provider.
 */
public final class Prioritizer implements Manager {
  private final Ledger ledger;
  private final PriorityConfig.Type type;
  private final Multifactor multifactor;
  private final PrioritySource plugin;
  private final WorkQueue<JobId> waiting;

  public Prioritizer(
      Ledger ledger, PriorityConfig.Type type, Multifactor multifactor, PrioritySource plugin) {
    this.ledger = ledger;
    this.type = type;
    this.multifactor = multifactor;
    this.plugin = plugin;
    this.waiting = new WorkQueue<>(ledger);
  }

  @Override
  public void recover(Job job) {
    if (job.state() == JobState.PRIORITY || job.state() == JobState.SCHED) {
      waiting.add(job.id());
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    boolean askAgain =
        event.type() == JobEventType.URGENCY || event.type() == JobEventType.JOBSPEC_UPDATE;
    if (after.state() == JobState.PRIORITY && (askAgain || before.state() != after.state())) {
      waiting.add(after.id());
    }
  }

  @Override
  public Timestamp due() {
    return waiting.due();
  }

  @Override
  public void work() {
    waiting.drain(this::prioritize);
  }

  /** Takes the provider's answer, whether it was asked for or is a later change of mind. */
  public void assign(Job job, long priority) {
    if (isNews(job, priority) && fixed(job).isEmpty()) {
      ledger.post(job.id(), new JobEvent.Priority(priority));
    }
  }

  private static boolean isNews(Job job, long priority) {
    return job.state() == JobState.PRIORITY
        || (job.state() == JobState.SCHED && job.priority().orElseThrow() != priority);
  }

  private void prioritize(JobId id) {
    Job job = ledger.state().jobs().find(id);
    if (job == null || !(job.state() == JobState.PRIORITY || job.state() == JobState.SCHED)) {
      return;
    }
    OptionalLong priority = fixed(job).isPresent() ? fixed(job) : known(job);
    if (priority.isEmpty()) {
      ledger.afterCommit(() -> plugin.requestPriority(job));
    } else if (isNews(job, priority.getAsLong())) {
      ledger.post(id, new JobEvent.Priority(priority.getAsLong()));
    }
  }

  private OptionalLong known(Job job) {
    return switch (type) {
      case URGENCY -> OptionalLong.of(job.urgency());
      case MULTIFACTOR -> OptionalLong.of(multifactor.priority(job));
      case COMMAND -> OptionalLong.empty();
    };
  }

  private static OptionalLong fixed(Job job) {
    return switch (job.urgency()) {
      case JobEvent.Urgency.HOLD -> OptionalLong.of(0);
      case JobEvent.Urgency.EXPEDITE -> OptionalLong.of(JobEvent.Priority.MAX);
      default -> OptionalLong.empty();
    };
  }
}
