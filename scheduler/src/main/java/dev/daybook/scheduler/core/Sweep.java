package dev.daybook.scheduler.core;

import dev.daybook.statemachine.job.Job;
import java.util.Collections;
import java.util.Iterator;
import java.util.function.Consumer;

/** A visit to every job, spread over as many steps as it needs. */
public final class Sweep {
  /** A reply may wait for three steps, so one must take only a millisecond or two. */
  private static final int JOBS_PER_STEP = 512;

  private final Ledger ledger;
  private Iterator<Job> remaining = Collections.emptyIterator();

  public Sweep(Ledger ledger) {
    this.ledger = ledger;
  }

  public void begin() {
    remaining = ledger.state().cutJobs().iterator();
  }

  public boolean isUnderWay() {
    return remaining.hasNext();
  }

  /** Visits the next batch of jobs, each as it is now. */
  public void advance(Consumer<Job> visitor) {
    for (int visited = 0;
        remaining.hasNext() && visited < JOBS_PER_STEP && !ledger.isFull();
        visited++) {
      Job job = ledger.state().jobs().find(remaining.next().id());
      if (job != null) {
        visitor.accept(job);
      }
    }
    if (!remaining.hasNext()) {
      remaining = Collections.emptyIterator(); // Lets go of the cut.
    }
  }
}
