package dev.daybook.statemachine.resource;

import java.util.Locale;

/** What a node is to the scheduler. Of several that apply, the last in this order counts. */
public enum NodeState {
  /** Takes new jobs. */
  UP,
  /** Takes none, but its jobs go on and others may wait for it. */
  DRAINED,
  /** Its jobs are lost, but others may wait for it. */
  DOWN,
  /** The configuration keeps jobs off it. */
  EXCLUDED,
  /** Removed from the graph: its jobs are lost, and none may wait for it. */
  SHRUNK;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
