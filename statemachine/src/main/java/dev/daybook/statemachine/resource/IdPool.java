package dev.daybook.statemachine.resource;

import dev.daybook.statemachine.format.IdSet;

/**
 * A node's cores or its GPUs. Whole nodes come and go without a reference being stored, since each
 * one stored in a long-lived object is work for the garbage collector.
 */
final class IdPool implements Vertex {
  private final IdSet offered;
  private IdSet used = IdSet.EMPTY;
  private IdSet free;

  /** One job has exactly what is offered. The sets are then left as they were when none had any. */
  private boolean takenWhole;

  /** Jobs may also hold ids that are not offered: system cores, or ones since unconfigured. */
  IdPool(IdSet offered) {
    this.offered = offered;
    this.free = offered;
  }

  IdSet offered() {
    return offered;
  }

  IdSet used() {
    return takenWhole ? offered : used;
  }

  IdSet free() {
    return takenWhole ? IdSet.EMPTY : free;
  }

  void take(IdSet ids) {
    if (ids.isEmpty()) {
      return;
    }
    if (used().isEmpty() && ids.equals(offered)) {
      takenWhole = true;
    } else {
      setUsed(used().union(ids));
    }
  }

  void giveBack(IdSet ids) {
    if (ids.isEmpty()) {
      return;
    }
    if (takenWhole && ids.equals(offered)) {
      takenWhole = false;
    } else {
      setUsed(used().minus(ids));
    }
  }

  private void setUsed(IdSet ids) {
    takenWhole = false;
    used = ids;
    free = offered.minus(ids);
  }
}
