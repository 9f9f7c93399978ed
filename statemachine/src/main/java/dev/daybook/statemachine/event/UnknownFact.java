package dev.daybook.statemachine.event;

import java.util.Locale;

/** Something about a job that another system's log does not tell. */
public enum UnknownFact {
  USERID,
  USER,
  HOSTS,
  /** Which cores and GPUs of its hosts it had. */
  CORE_IDS,
  GPUS,
  PRIORITY,
  TIME_LIMIT,
  /** How long it waited. Its submission and its start are then the one instant that the log has. */
  WAIT,
  /** When it was suspended. For how long is known. */
  SUSPENSION_TIMES;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  @SuppressWarnings("EnumOrdinal") // An imported history is never stored.
  public int bit() {
    return 1 << ordinal();
  }
}
