package dev.daybook.scheduler.query;

import dev.daybook.scheduler.command.CommandContext;
import dev.daybook.scheduler.command.QueueFit;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.PriorityConfig;
import dev.daybook.scheduler.core.EventSource;
import dev.daybook.scheduler.priority.ShareTree;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.StateView;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What a query may read. It is valid only while that query runs, apart from {@link #events}. */
public final class EngineView {
  private final CommandContext context;

  public EngineView(CommandContext context) {
    this.context = context;
  }

  public StateView state() {
    return context.state();
  }

  public Config config() {
    return context.config();
  }

  /** The number of the record that the state is as of. */
  public long lastSeq() {
    return context.ledger().lastSeq();
  }

  /** The present, in the journal's time. */
  public Timestamp now() {
    return context.ledger().now();
  }

  /** The user id that the backend runs as. */
  public long owner() {
    return context.ledger().owner();
  }

  /** For following what happens after this instant. */
  public EventSource events() {
    return context.ledger();
  }

  public QueueFit queues() {
    return context.admission().queues();
  }

  /** One factor of a pending job's priority as of now, from 0 to 1. */
  public double factor(PriorityConfig.Factor factor, Job job) {
    return context.multifactor().factor(factor, job);
  }

  /** Each bank's and user's place in the fair-share tree. */
  public List<ShareTree.Standing> standings() {
    return context.multifactor().standings();
  }

  /** The latest date, by the wall clock, that is certainly older than an age. */
  public Timestamp oldDate(Duration age) {
    return context.ages().oldDate(age);
  }

  /** A line for {@code status}, if jobs are being refused for lack of memory. */
  public Optional<String> memoryProblem() {
    return context.allowances().problem();
  }
}
