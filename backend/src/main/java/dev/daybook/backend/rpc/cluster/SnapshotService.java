package dev.daybook.backend.rpc.cluster;

import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.statemachine.format.Json;

/** {@code daybook.journal-snapshot}. */
record SnapshotService(Services services) {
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
