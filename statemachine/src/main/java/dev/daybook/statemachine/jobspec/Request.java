package dev.daybook.statemachine.jobspec;

import dev.daybook.statemachine.format.Constraint;

/**
 * The resources that a job asks for. In one that was parsed, the totals of slots, cores and GPUs
 * each fit in an int, and that of memory in a long.
 *
 * @param nodes 0 if the slots may lie on any number of nodes
 * @param slots on each node, or in all if {@code nodes} is 0
 * @param memoryPerSlot in bytes, or 0 if none is asked for
 * @param systemCores how many cores of a node to leave to the system, or -1 if the job does not say
 */
public record Request(
    int nodes,
    int slots,
    int coresPerSlot,
    int gpusPerSlot,
    long memoryPerSlot,
    boolean exclusive,
    int systemCores,
    Constraint constraint) {

  public long totalSlots() {
    return (long) Math.max(1, nodes) * slots;
  }

  public long totalCores() {
    return totalSlots() * coresPerSlot;
  }

  public long totalGpus() {
    return totalSlots() * gpusPerSlot;
  }

  /** Written out, since the scheduler looks every job up by it and a record's own is slow. */
  @Override
  public int hashCode() {
    int hash = 31 * (31 * (31 * nodes + slots) + coresPerSlot) + gpusPerSlot;
    hash = 31 * (31 * hash + Long.hashCode(memoryPerSlot)) + Boolean.hashCode(exclusive);
    return 31 * (31 * hash + systemCores) + constraint.hashCode();
  }
}
