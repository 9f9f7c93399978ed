package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.FailureException;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.TypedDuration;
import dev.daybook.cli.command.UsageException;
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code daybook update}. */
@Command(
    description = "Change a pending job's duration or queue, or a running job's time limit.",
    footer = {"  daybook update last -t +30m", "  daybook update last duration=1h queue=debug"})
public final class UpdateCommand implements Subcommand {
  private static final String SYSTEM = "attributes.system.";

  @Parameters(index = "0", paramLabel = "ID", description = "A job id, or 'last'.")
  String id = "";

  @Parameters(
      index = "1..*",
      paramLabel = "KEY=VALUE",
      description = "As in Flux: duration=DURATION or queue=NAME. A bare number is seconds.")
  List<String> settings = new ArrayList<>();

  @Option(
      names = {"-t", "--duration", "--time-limit"},
      paramLabel = "DURATION",
      description = "The new limit, or with + or - a change to it. A bare number is minutes.")
  @Nullable String duration;

  @Option(
      names = {"-q", "--queue"},
      paramLabel = "NAME",
      description = "The new queue.")
  @Nullable String queue;

  /** A new time limit or, with a sign of 1 or -1, a change to the present one. */
  private record Limit(int sign, double seconds) {
    static Limit parse(String text, ToDoubleFunction<String> reader) {
      int sign = text.startsWith("+") ? 1 : text.startsWith("-") ? -1 : 0;
      return new Limit(sign, reader.applyAsDouble(text.substring(Math.abs(sign))));
    }
  }

  @Override
  public int run(Invocation invocation) {
    ToDoubleFunction<String> reader =
        duration != null ? TypedDuration::limitSeconds : TypedDuration::seconds;
    settings.forEach(this::take);
    if (duration == null && queue == null) {
      throw new UsageException("nothing to change; give -t DURATION or -q NAME");
    }
    Limit limit =
        duration == null
            ? null
            : UsageException.parsing(
                "duration", duration.strip(), text -> Limit.parse(text, reader));
    JobId job = JobIds.resolve(id, invocation);
    try {
      ObjectNode request = JobIds.request(job);
      ObjectNode updates = request.putObject("updates");
      if (limit != null) {
        double seconds = limit.sign() == 0 ? limit.seconds() : changed(job, limit, invocation);
        updates.put(SYSTEM + "duration", Double.isInfinite(seconds) ? 0 : seconds);
      }
      if (queue != null) {
        updates.put(SYSTEM + "queue", queue);
      }
      invocation.client().call("job-manager.update", request);
    } catch (RefusedException e) {
      throw new FailureException(invocation.terminal().id(job) + ": " + e.getMessage());
    }
    return 0;
  }

  private void take(String setting) {
    String[] parts = setting.split("=", 2);
    switch (parts.length == 2 ? parts[0] : "") {
      case "duration", SYSTEM + "duration" -> duration = once("duration", duration, parts[1]);
      case "queue", SYSTEM + "queue" -> queue = once("queue", queue, parts[1]);
      default ->
          throw new UsageException(
              "expected duration=DURATION or queue=NAME, not " + FormatException.quote(setting));
    }
  }

  private static String once(String key, @Nullable String earlier, String value) {
    if (earlier != null) {
      throw new UsageException("give the " + key + " only once");
    }
    return value;
  }

  private static double changed(JobId job, Limit change, Invocation invocation) {
    JsonNode found = JobIds.attributes(job, invocation, "duration", "requeued_as");
    if (found.has("requeued_as")) {
      return changed(JobIds.read(found.path("requeued_as")), change, invocation);
    }
    double present = found.path("duration").asDouble();
    String name = invocation.terminal().id(job);
    if (present == 0) {
      throw new FailureException(name + " has no time limit to change; give one without + or -");
    }
    double seconds = present + change.sign() * change.seconds();
    if (seconds <= 0) {
      throw new FailureException(
          name + " has a limit of only " + Fsd.format(present) + "; take less from it");
    }
    return seconds;
  }
}
