package dev.daybook.replay.source.log;

import org.jspecify.annotations.Nullable;

/** The instants of a job's life that a log tells. */
enum Milestone {
  SUBMISSION,
  ELIGIBILITY,
  START,
  END;

  /** {@link LoggedJob#NONE} if the job never came to it. One that started was eligible by then. */
  long timeOf(LoggedJob job) {
    return switch (this) {
      case SUBMISSION -> job.submitted;
      case ELIGIBILITY -> {
        long leftQueue = job.started >= 0 ? job.started : job.ended;
        boolean isLate = job.eligible < 0 || (leftQueue >= 0 && job.eligible > leftQueue);
        yield isLate ? job.started : job.eligible;
      }
      case START -> job.started;
      case END -> job.ended;
    };
  }

  /** The next that the job came to, if any. */
  @Nullable Milestone after(LoggedJob job) {
    Milestone next =
        switch (this) {
          case SUBMISSION -> ELIGIBILITY;
          case ELIGIBILITY -> START;
          case START -> END;
          case END -> null;
        };
    return next == null || next.timeOf(job) >= 0 ? next : next.after(job);
  }
}
