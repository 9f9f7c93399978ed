package dev.daybook.cli.serve;

import dev.daybook.backend.engine.ConfigFile;
import dev.daybook.backend.host.Machine;
import dev.daybook.cli.print.Terminal;
import dev.daybook.scheduler.config.Config;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * {@code daybook serve --check}: reads a configuration as a start would, and says what it makes.
 */
final class ConfigCheck {
  private ConfigCheck() {}

  static void run(Path file, Terminal terminal) throws IOException {
    Inventory.Host thisHost = Machine.THIS.describe();
    Config config = ConfigFile.read(file, document -> Config.parse(document, thisHost));
    boolean namesNodes = Json.parse(config.json()).path("resource").has("config");
    terminal.line("nodes:   " + (namesNodes ? describe(config.inventory().hosts()) : "this host"));
    if (!config.queueNames().contains("")) {
      terminal.line("queues:  " + String.join(", ", config.queueNames()));
    }
    if (!config.ignored().isEmpty()) {
      terminal.line("ignored: " + String.join(", ", config.ignored()));
    }
    terminal.line("result:  ok");
  }

  /** The totals show a count that was written where ids belong, as in {@code cores = "48"}. */
  private static String describe(List<Inventory.Host> hosts) {
    return "%s (cores: %s, GPUs: %s)"
        .formatted(
            Hostlist.compress(hosts.stream().map(Inventory.Host::name).toList()),
            hosts.stream().mapToLong(host -> host.traits().cores().size()).sum(),
            hosts.stream().mapToLong(host -> host.traits().gpus().size()).sum());
  }
}
