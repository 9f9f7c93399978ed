package dev.daybook.statemachine.job;

/** How far a job's prolog or epilog has come. */
public enum Phase {
  NOT_BEGUN,
  RUNNING,
  DONE
}
