package dev.daybook.scheduler.rules;

/** A rule that a job does not pass. Whether there is room for it is the plan's question. */
public enum Obstacle {
  HELD,
  AWAITING_HOOK,
  AWAITING_VICTIMS,
  /** The job's last hold was refused, and its backoff has not passed. */
  REFUSED,
  QUEUE_STOPPED,
  QUEUE_UNKNOWN,
  INSTANCE_EXPIRED,
  ARRAY_PAUSED,
  ARRAY_THROTTLED,
  NEVER_FITS,
  OVER_QUOTA,

  NODES_NOT_UP
}
