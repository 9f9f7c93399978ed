package dev.daybook.replay.usage;

import java.util.Locale;

/** What one of the machine's cores can be doing. Of several that apply, the first counts. */
enum CoreUse {
  /** Held by a job, or by the housekeeping after one. */
  ALLOCATED,
  DOWN,
  DRAINED,
  RESERVED,
  IDLE;

  @SuppressWarnings("EnumOrdinal") // Summaries store counts in this order, so it must not change.
  int index() {
    return ordinal();
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
