package dev.daybook.statemachine.resource;

import dev.daybook.statemachine.format.IdSet;

/** A node's cores or its GPUs. */
final class IdPool implements Vertex {
  private final IdSet offered;
  private IdSet used = IdSet.EMPTY;
  private IdSet free;

  /** Jobs may also hold ids that are not offered: system cores, or ones since unconfigured. */
  IdPool(IdSet offered) {
    this.offered = offered;
    this.free = offered;
  }

  IdSet offered() {
    return offered;
  }

  IdSet used() {
    return used;
  }

  IdSet free() {
    return free;
  }

  void take(IdSet ids) {
    if (!ids.isEmpty()) {
      used = used.union(ids);
      free = free.minus(ids);
    }
  }

  void giveBack(IdSet ids) {
    if (!ids.isEmpty()) {
      used = used.minus(ids);
      free = offered.minus(used);
    }
  }
}
