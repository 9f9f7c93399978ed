package dev.daybook.backend.standalone.process;

import java.util.Locale;

/** A task's two output streams. */
enum OutputStreamKind {
  STDOUT,
  STDERR;

  /** The name in jobspecs, in eventlogs and in the spool. */
  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
