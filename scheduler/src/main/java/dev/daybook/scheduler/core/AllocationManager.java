package dev.daybook.scheduler.core;

/**
 * A manager whose subject is the jobs that have been given resources, or have some held for them.
 * It is spared the events of all other jobs, which are most events, and nearly all of a restart's.
 */
public interface AllocationManager extends Manager {
  @Override
  default boolean followsEveryJob() {
    return false;
  }
}
