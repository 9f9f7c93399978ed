package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.FailureException;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.print.Terminal;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Prerequisite;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Job ids as they are typed, and as they travel in JSON. */
public final class JobIds {
  /** How many requests about different jobs may be unanswered at once. */
  static final int WINDOW = 64;

  static final String UNKNOWN = "no such job; see daybook jobs -a";

  private JobIds() {}

  /** An id in any of its forms, or {@code last} for the caller's newest job. */
  public static JobId resolve(String typed, Invocation invocation) {
    if (namesArray(typed)) {
      throw new UsageException(
          "this command takes one job, not an array; daybook jobs " + typed + " lists its jobs");
    }
    if (!typed.equalsIgnoreCase("last")) {
      return UsageException.parsing("ID", typed, JobId::parse);
    }
    JsonNode request = Json.object().put("slice", "[:1]");
    JsonNode newest = invocation.client().call("job-manager.history.get", request).path("jobs");
    if (newest.isEmpty()) {
      throw new FailureException("there is no last job: you have not submitted one");
    }
    return read(newest.get(0));
  }

  /** Resolves them all first, so that a mistyped id stops the command before it does anything. */
  public static List<JobId> resolve(List<String> typed, Invocation invocation) {
    return resolve(typed, JobNames.ACTIVE | JobNames.INACTIVE, invocation);
  }

  /** An array stands for those of its jobs that are in one of some states, oldest first. */
  static List<JobId> resolve(List<String> typed, int states, Invocation invocation) {
    return typed.stream()
        .flatMap(
            id ->
                namesArray(id)
                    ? members(id.substring(Prerequisite.ARRAY.length()), states, invocation)
                    : Stream.of(resolve(id, invocation)))
        .distinct()
        .toList();
  }

  static boolean namesArray(String typed) {
    return typed.toLowerCase(Locale.ROOT).startsWith(Prerequisite.ARRAY);
  }

  /** A job that was requeued is left out, since its replacement is in the array too. */
  private static Stream<JobId> members(String typed, int states, Invocation invocation) {
    if (states == 0) {
      return Stream.empty();
    }
    ObjectNode request = Json.object().put("max_entries", 0);
    request.putArray("attrs").add("requeued_as");
    ArrayNode terms = request.putObject("constraint").putArray("and");
    JobId id = resolve(typed, invocation);
    JsonNode member = attributes(id, invocation, "array_id", "userid");
    if (!member.has("array_id")) {
      throw new FailureException(invocation.terminal().id(id) + " is not in an array");
    }
    terms.addObject().putArray("array_id").add(member.path("array_id"));
    terms.addObject().putArray("userid").add(member.path("userid"));
    terms.addObject().putArray("states").add(states);
    List<JobId> ids = new ArrayList<>();
    invocation.client().stream(
        "job-list.list",
        request,
        batch ->
            batch
                .path("jobs")
                .valueStream()
                .filter(job -> !job.has("requeued_as"))
                .forEach(job -> ids.add(read(job.path("id")))));
    return ids.stream().sorted();
  }

  /** Some of a job's attributes, as {@code job-list} gives them. */
  public static JsonNode attributes(JobId id, Invocation invocation, String... names) {
    ObjectNode request = request(id);
    Stream.of(names).forEach(request.putArray("attrs")::add);
    try {
      return invocation.client().call("job-list.list-id", request).path("job");
    } catch (RefusedException e) {
      throw e.errnum() == Errno.ENOENT ? new RefusedException(Errno.ENOENT, UNKNOWN) : e;
    }
  }

  /** The id that a table gives a job: that of its own system, if it was imported. */
  public static String shown(JsonNode job, Terminal terminal) {
    return job.has("source_id")
        ? job.path("source_id").asText()
        : terminal.id(read(job.path("id")));
  }

  public static JobId read(JsonNode id) {
    return new JobId(id.asLong());
  }

  /** The start of a request about one job. */
  public static ObjectNode request(JobId id) {
    return Json.object().put("id", id.value());
  }

  /**
   * Sends a request about each job, and goes on past any that is refused. Hands on the answers in
   * the order typed, and returns the exit code.
   */
  static int askEach(
      String topic, List<String> typed, Invocation invocation, BiConsumer<JobId, JsonNode> next) {
    List<JobId> ids = resolve(typed, invocation);
    Map<JobId, Message> answers = new HashMap<>();
    invocation.client().pipeline(topic, ids, WINDOW, JobIds::request, answers::put);
    int code = 0;
    for (JobId id : ids) {
      Message answer = Objects.requireNonNull(answers.get(id));
      if (answer.errnum() == 0) {
        next.accept(id, answer.result());
      } else {
        invocation.terminal().message(refusal(id, answer, invocation.terminal()));
        code = 1;
      }
    }
    return code;
  }

  /** Why a request about this job was refused, as a line that names the job. */
  public static String refusal(JobId id, Message refusal, Terminal terminal) {
    boolean bare =
        refusal.errnum() == Errno.ENOENT
            && (!refusal.payload().hasRemaining() || refusal.errorText().equals(Errno.ENOENT_TEXT));
    return terminal.id(id) + ": " + (bare ? UNKNOWN : refusal.errorText());
  }
}
