package dev.daybook.cli.cluster;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.statemachine.format.Json;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code daybook resource}, which alone is {@code daybook resource list}. */
@Command(
    description = "List nodes, and take them out of service or put them back.",
    footer = {"  daybook resource drain 'node[2-3]' bad fan", "  daybook resource list"},
    subcommands = {
      ResourceCommand.ListNodes.class,
      ResourceCommand.Up.class,
      ResourceCommand.Down.class,
      ResourceCommand.Drain.class,
      ResourceCommand.Undrain.class,
      ResourceCommand.Shrink.class,
      ResourceCommand.Grow.class
    })
public final class ResourceCommand implements Subcommand {
  @Override
  public int run(Invocation invocation) {
    return new ListNodes().run(invocation);
  }

  @Command(
      name = "list",
      description = "Show each node's state and what is free on it.",
      footer = "  daybook resource list --json")
  static final class ListNodes implements Subcommand {
    @Mixin JsonOption json = new JsonOption();

    @Override
    public int run(Invocation invocation) {
      new ResourcePrinter(invocation.terminal(), json.isSet())
          .print(invocation.client().call("daybook.resource-list", null));
      return 0;
    }
  }

  /** Sends its targets and their reason to one topic. */
  abstract static class Change implements Subcommand {
    private final String topic;

    @Parameters(index = "0", paramLabel = "TARGETS", description = "Ranks, or a hostlist.")
    String targets = "";

    @Parameters(index = "1..*", paramLabel = "REASON", description = "Why, for the record.")
    List<String> reason = new ArrayList<>();

    Change(String topic) {
      this.topic = topic;
    }

    ObjectNode request() {
      ObjectNode request = Json.object().put("targets", targets);
      return reason.isEmpty() ? request : request.put("reason", String.join(" ", reason));
    }

    @Override
    public int run(Invocation invocation) {
      ObjectNode request = request();
      invocation.client().call(topic, request);
      return 0;
    }
  }

  @Command(
      name = "up",
      description = "Return nodes that were down to service.",
      footer = "  daybook resource up node3")
  static final class Up extends Change {
    Up() {
      super("daybook.resource-up");
    }
  }

  @Command(
      name = "down",
      description = "Mark nodes as failed. Their jobs lose them; jobs that need them wait.",
      footer = "  daybook resource down node3 power supply")
  static final class Down extends Change {
    Down() {
      super("daybook.resource-down");
    }
  }

  @Command(
      name = "drain",
      description = "Give nodes no new jobs. Their running jobs go on.",
      footer = "  daybook resource drain 'node[2-3]' bad fan")
  static final class Drain extends Change {
    @Option(
        names = {"-u", "--update"},
        description = "Accept nodes that are already drained, and keep their reason.")
    boolean update;

    @Option(
        names = {"-f", "--force"},
        description = "Accept nodes that are already drained, and replace their reason.")
    boolean force;

    Drain() {
      super("resource.drain");
    }

    @Override
    ObjectNode request() {
      if (update && force) {
        throw new UsageException("give either --update or --force, not both");
      }
      ObjectNode request = super.request();
      return update || force ? request.put("mode", update ? "update" : "overwrite") : request;
    }
  }

  @Command(
      name = "undrain",
      description = "Let drained nodes take jobs again.",
      footer = "  daybook resource undrain 2-3")
  static final class Undrain extends Change {
    Undrain() {
      super("resource.undrain");
    }
  }

  @Command(
      name = "shrink",
      description = "Remove nodes. Their jobs lose them; jobs that can no longer fit fail.",
      footer = "  daybook resource shrink node3 returned to the vendor")
  static final class Shrink extends Change {
    Shrink() {
      super("daybook.resource-shrink");
    }
  }

  @Command(
      name = "grow",
      description = "Bring shrunk nodes back.",
      footer = "  daybook resource grow node3")
  static final class Grow extends Change {
    Grow() {
      super("daybook.resource-grow");
    }
  }
}
