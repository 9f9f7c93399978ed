package dev.daybook.backend.service;

import dev.daybook.backend.server.Call;
import dev.daybook.backend.server.Router;
import dev.daybook.statemachine.format.Json;

/** {@code daybook.journal-snapshot}. */
record JournalService(Services services) {
  void addTo(Router router) {
    router.add("daybook.journal-snapshot", this::snapshot);
  }

  private void snapshot(Call call) {
    call.reply(
        services.snapshots().take(),
        taken ->
            Json.object()
                .put("seq", taken.snapshot().seq())
                .put("file", taken.snapshot().file().toAbsolutePath().toString())
                .put("bytes", taken.bytes())
                .put("digest", taken.digest()));
  }
}
