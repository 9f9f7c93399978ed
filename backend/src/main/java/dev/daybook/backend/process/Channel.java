package dev.daybook.backend.process;

import java.util.Locale;

/** A task's two output streams. */
enum Channel {
  STDOUT,
  STDERR;

  /** The name in jobspecs, in eventlogs and in the spool. */
  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
