package dev.daybook.cli.cluster;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.TypedDuration;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.command.Users;
import dev.daybook.cli.command.WallClock;
import dev.daybook.cli.print.Table;
import dev.daybook.cli.print.Terminal;
import dev.daybook.cli.print.Text;
import dev.daybook.replay.user.UserNames;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Times;
import dev.daybook.statemachine.format.Timestamp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code daybook reservation}, which alone is {@code daybook reservation list}. */
@Command(
    description = "Hold nodes for a maintenance window.",
    footer = {
      "  daybook reservation add bios 'node[0-3]' --start 22:00 --duration 2h",
      "  daybook reservation list"
    },
    subcommands = {
      ReservationCommand.Add.class,
      ReservationCommand.ListWindows.class,
      ReservationCommand.Delete.class
    })
public final class ReservationCommand implements Subcommand {
  @Override
  public int run(Invocation invocation) {
    return new ListWindows().run(invocation);
  }

  @Command(
      name = "add",
      description = "Keep jobs off nodes for a window, and print its name.",
      footer = "  daybook reservation add bios 'node[0-3]' --start 22:00 --duration 2h")
  static final class Add implements Subcommand {
    private static final int MAX_JOBS_SHOWN = 20;

    @Parameters(
        arity = "1..2",
        paramLabel = "[NAME] TARGETS",
        hideParamSyntax = true,
        description = "A name (default: maintenance-N), then ranks or a hostlist.")
    List<String> words = new ArrayList<>();

    @Option(names = "--start", paramLabel = "TIME", description = "When it begins. Default: now.")
    String start = "now";

    @Option(names = "--end", paramLabel = "TIME", description = "When it ends.")
    @Nullable String end;

    @Option(names = "--duration", paramLabel = "DURATION", description = "How long it lasts.")
    @Nullable String duration;

    @Option(
        names = {"-u", "--user"},
        split = ",",
        paramLabel = "USER",
        description = "Users whose jobs may run in it.")
    List<String> users = new ArrayList<>();

    @Option(
        names = {"-m", "--reason"},
        paramLabel = "TEXT",
        description = "Why, for the record.")
    String reason = "";

    @Override
    public int run(Invocation invocation) {
      ObjectNode request = request();
      JsonNode added = invocation.client().call("daybook.reservation-add", request);
      invocation.terminal().line(added.path("name").asText());
      warnOf(added.path("jobs"), invocation.terminal());
      return 0;
    }

    private ObjectNode request() {
      if (words.size() > 2) {
        throw new UsageException("expected [NAME] TARGETS; give a reason with --reason");
      }
      Timestamp now = WallClock.now();
      Timestamp from =
          UsageException.parsing(
              "--start",
              start,
              text -> Times.parse(text, now, Times.Day.COMING, LocalZone.rules()));
      Timestamp to = until(from, now);
      if (!to.isAfter(from) || !to.isAfter(now)) {
        throw new UsageException(
            "the window would end at "
                + Text.time(to.seconds())
                + ", before its start or before now");
      }
      ObjectNode request =
          Json.object()
              .put("targets", words.get(words.size() - 1))
              .put("start", from.seconds())
              .put("end", to.seconds())
              .put("reason", reason);
      users.stream().map(String::strip).map(Users::id).forEach(request.putArray("users")::add);
      return words.size() == 2 ? request.put("name", words.get(0)) : request;
    }

    private Timestamp until(Timestamp from, Timestamp now) {
      if (end != null && duration == null) {
        return UsageException.parsing(
            "--end",
            end,
            text -> Times.parseEnd(text, now, Timestamp.max(from, now), LocalZone.rules()));
      }
      if (end != null || duration == null) {
        throw new UsageException("give either --end TIME or --duration DURATION");
      }
      Duration length =
          Fsd.ofSeconds(UsageException.parsing("--duration", duration, TypedDuration::seconds));
      if (length.isZero()) {
        throw new UsageException(
            "--duration: expected a finite time above 0; for no end, use resource drain");
      }
      return from.plus(length);
    }

    private static void warnOf(JsonNode jobs, Terminal terminal) {
      if (jobs.isEmpty()) {
        return;
      }
      String ids =
          jobs.valueStream()
              .limit(MAX_JOBS_SHOWN)
              .map(id -> terminal.id(new JobId(id.asLong())))
              .collect(joining(" "));
      int others = jobs.size() - MAX_JOBS_SHOWN;
      terminal.message(
          "running jobs that may run into the window, and are left alone: "
              + ids
              + (others > 0 ? " and " + others + " more" : ""));
    }
  }

  @Command(
      name = "list",
      description = "Show the windows that have not ended.",
      footer = "  daybook reservation list --json")
  static final class ListWindows implements Subcommand {
    @Mixin JsonOption json = new JsonOption();

    @Override
    public int run(Invocation invocation) {
      JsonNode windows =
          invocation.client().call("daybook.reservation-list", null).path("reservations");
      if (json.isSet()) {
        windows.forEach(invocation.terminal()::json);
      } else {
        tableOf(windows).print(invocation.terminal());
      }
      return 0;
    }

    private static Table tableOf(JsonNode windows) {
      UserNames.learn(
          windows.findValues("users").stream()
              .flatMap(JsonNode::valueStream)
              .map(JsonNode::asLong));
      Table table =
          new Table()
              .word("NAME")
              .word("START")
              .word("END")
              .text("HOSTS")
              .text("USERS")
              .optional()
              .prose("REASON");
      for (JsonNode window : windows) {
        table.row(
            window.path("name").asText(),
            toTheSecond(window.path("start")),
            toTheSecond(window.path("end")),
            window.path("nodelist").asText(),
            window
                .path("users")
                .valueStream()
                .map(id -> UserNames.of(id.asLong()))
                .collect(joining(",")),
            window.path("reason").asText());
      }
      return table;
    }

    private static String toTheSecond(JsonNode seconds) {
      String time = Text.time(seconds.asDouble());
      return time.substring(0, time.lastIndexOf('.'));
    }
  }

  @Command(
      name = "delete",
      description = "End a window early, or before it begins.",
      footer = "  daybook reservation delete bios")
  static final class Delete implements Subcommand {
    @Parameters(paramLabel = "NAME", description = "As in reservation list.")
    String name = "";

    @Override
    public int run(Invocation invocation) {
      invocation.client().call("daybook.reservation-delete", Json.object().put("name", name));
      return 0;
    }
  }
}
