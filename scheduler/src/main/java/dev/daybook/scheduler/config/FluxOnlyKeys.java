package dev.daybook.scheduler.config;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The parts of a site's Flux configuration that mean nothing to Daybook, so that it still loads.
 */
final class FluxOnlyKeys {
  private static final Map<String, Set<String>> BY_TABLE =
      Map.of(
          "",
          Set.of(
              "accounting",
              "archive",
              "bootstrap",
              "broker",
              "content",
              "content-sqlite",
              "cron",
              "exec",
              "fake-resources",
              "heartbeat",
              "ingest",
              "kvs",
              "modules",
              "pam",
              "sched-fluxion-qmanager",
              "sched-fluxion-resource",
              "sched-simple",
              "sdexec",
              "systemd",
              "tbon"),
          "job-manager",
          Set.of("history"),
          "resource",
          Set.of(
              "history",
              "journal-max",
              "no-update-watch",
              "norestrict",
              "noverify",
              "rediscover",
              "scheduling",
              "verify"));

  private FluxOnlyKeys() {}

  /** Takes them out of a configuration, and returns their names. */
  static List<String> remove(ObjectNode config) {

    List<String> removed = new ArrayList<>();
    BY_TABLE.forEach(
        (name, keys) -> {
          if ((name.isEmpty() ? config : config.get(name)) instanceof ObjectNode table) {
            keys.stream()
                .filter(key -> table.remove(key) != null)
                .forEach(key -> removed.add(name.isEmpty() ? key : name + "." + key));
          }
        });
    Collections.sort(removed);
    return removed;
  }
}
