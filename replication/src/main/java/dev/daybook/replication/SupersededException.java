package dev.daybook.replication;

import java.io.IOException;

/** Another backend has the group's journal now. Starting this one again would take it back. */
public final class SupersededException extends IOException {
  private static final long serialVersionUID = 1;

  SupersededException(Position position) {
    super(
        "the backend on %s has taken over, in epoch %s; to keep a copy here, use daybook replica run"
            .formatted(position.backend(), position.lineage().epoch()));
  }
}
