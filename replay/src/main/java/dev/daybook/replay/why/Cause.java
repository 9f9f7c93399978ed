package dev.daybook.replay.why;

import java.util.Locale;

/** What a job was waiting for. */
public enum Cause {
  DEPENDENCY,
  PRIORITY,
  HELD,
  QUEUE_STOPPED,
  LIMIT,
  RESOURCES_BUSY,
  HOUSEKEEPING,
  NODES_UNAVAILABLE,
  RESERVATION,
  BEHIND_HIGHER_PRIORITY,
  RUN_HOOK,
  BACKEND_DOWN,
  /** The source cannot tell. */
  UNKNOWN;

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
