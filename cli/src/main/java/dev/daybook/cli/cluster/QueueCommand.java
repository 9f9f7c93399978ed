package dev.daybook.cli.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.print.Table;
import dev.daybook.protocol.Client;
import dev.daybook.statemachine.format.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code daybook queue}, which alone is {@code daybook queue status}. */
@Command(
    description = "Show, stop and start queues.",
    footer = {"  daybook queue stop batch -m 'file system check'", "  daybook queue start"},
    subcommands = {
      QueueCommand.Status.class,
      QueueCommand.Start.class,
      QueueCommand.Stop.class,
      QueueCommand.Enable.class,
      QueueCommand.Disable.class
    })
public final class QueueCommand implements Subcommand {
  @Override
  public int run(Invocation invocation) {
    return new Status().run(invocation);
  }

  /** A queue's two switches in words, with the reasons for any that is off. */
  static String describe(JsonNode queue) {
    return submission(queue) + ", " + scheduling(queue) + parenthesized(reasons(queue));
  }

  private static String submission(JsonNode queue) {
    return queue.path("enable").asBoolean() ? "enabled" : "disabled";
  }

  private static String scheduling(JsonNode queue) {
    return queue.path("start").asBoolean() ? "started" : "stopped";
  }

  private static String reasons(JsonNode queue) {
    StringJoiner reasons = new StringJoiner("; ");
    for (String key : List.of("disable_reason", "stop_reason")) {
      if (!queue.path(key).asText().isEmpty()) {
        reasons.add(queue.path(key).asText());
      }
    }
    return reasons.toString();
  }

  private static String parenthesized(String text) {
    return text.isEmpty() ? "" : " (" + text + ")";
  }

  /** Acts on one queue or on all, and then shows how they stand. */
  abstract static class Action implements Subcommand {
    @Mixin JsonOption json = new JsonOption();

    @Parameters(arity = "0..1", paramLabel = "NAME", description = "A queue. Default: all queues.")
    @Nullable String name;

    abstract void change(Client client, ObjectNode request);

    @Override
    public int run(Invocation invocation) {
      Client client = invocation.client();
      change(client, naming(name).put("all", name == null));
      Table table = new Table().text("QUEUE").word("SUBMISSION").word("SCHEDULING").prose("REASON");
      for (ObjectNode queue : selected(client)) {
        JsonNode status = client.call("job-manager.queue-status", queue);
        status.properties().forEach(entry -> queue.set(entry.getKey(), entry.getValue()));
        if (json.isSet()) {
          invocation.terminal().json(queue);
        }
        table.row(
            queue.path("name").asText(), submission(queue), scheduling(queue), reasons(queue));
      }
      if (!json.isSet()) {
        table.print(invocation.terminal());
      }
      return 0;
    }

    private List<ObjectNode> selected(Client client) {
      List<ObjectNode> queues = new ArrayList<>();
      if (name == null) {
        JsonNode names = client.call("job-manager.queue-list", null).path("queues");
        names.forEach(each -> queues.add(naming(each.asText())));
      }
      // The anonymous queue is not listed, and is asked for without a name.
      return queues.isEmpty() ? List.of(naming(name)) : queues;
    }

    private static ObjectNode naming(@Nullable String queue) {
      return queue == null ? Json.object() : Json.object().put("name", queue);
    }
  }

  /** An action that turns something off, and may say why. */
  abstract static class Closing extends Action {
    @Option(
        names = {"-m", "--message"},
        paramLabel = "REASON",
        description = "Tell users why.")
    @Nullable String reason;
  }

  @Command(
      name = "status",
      description = "Show whether queues accept jobs and start them.",
      footer = "  daybook queue status --json")
  static final class Status extends Action {
    @Override
    void change(Client client, ObjectNode request) {}
  }

  @Command(name = "start", description = "Let jobs start.", footer = "  daybook queue start batch")
  static final class Start extends Action {
    @Override
    void change(Client client, ObjectNode request) {
      client.call("job-manager.queue-start", request.put("start", true));
    }
  }

  @Command(
      name = "stop",
      description = "Start no more jobs. Running jobs go on, and new ones wait.",
      footer = "  daybook queue stop batch -m 'file system check'")
  static final class Stop extends Closing {
    @Override
    void change(Client client, ObjectNode request) {
      request.put("start", false);
      client.call(
          "job-manager.queue-start", reason == null ? request : request.put("reason", reason));
    }
  }

  @Command(name = "enable", description = "Accept new jobs.", footer = "  daybook queue enable")
  static final class Enable extends Action {
    @Override
    void change(Client client, ObjectNode request) {
      client.call("job-manager.queue-enable", request.put("enable", true));
    }
  }

  @Command(
      name = "disable",
      description = "Refuse new jobs. Those already submitted go on.",
      footer = "  daybook queue disable -m 'upgrade at noon'")
  static final class Disable extends Closing {
    @Override
    void change(Client client, ObjectNode request) {
      // The request must give a reason.
      request.put("reason", reason == null ? "no reason given" : reason);
      client.call("job-manager.queue-enable", request.put("enable", false));
    }
  }
}
