package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.FutureFailures;
import dev.daybook.scheduler.config.Config;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.query.JobFilter;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * What a request of {@code job-list.list} asks for. Scripts go by the error numbers and some of the
 * words with which Flux refuses a malformed one, so refusals here have them too.
 *
 * @param limit the most jobs to list, or 0 for all
 */
record ListRequest(JsonNode constraint, Timestamp since, int limit, boolean foldsArrays) {
  static ListRequest of(Fields request, Config config) {
    JsonNode constraint = ListConstraint.of(request, config);
    return wellFormed(
        () ->
            new ListRequest(
                constraint,
                sinceOf(request),
                (int) request.integer("max_entries", 0, Integer.MAX_VALUE, 0),
                request.bool("fold_arrays", false)));
  }

  /** It may expand hostlists of a million names, so it is not for a connection's thread. */
  Predicate<Job> parseFilter() {
    return wellFormed(() -> JobFilter.parse(constraint)).and(notEndedBy(since));
  }

  /** Present if the filter passes no job of any other user. */
  OptionalLong onlyUser() {
    return JobFilter.onlyUser(constraint);
  }

  static List<String> attributeNames(Fields request) {
    JsonNode names = request.node().path("attrs");
    if (request.has("attrs") && !names.isArray()) {
      throw malformed("attrs must be an array of names");
    }
    if (!names.valueStream().allMatch(JsonNode::isTextual)) {
      throw request.error("attrs", "an attr has no string value; give only names");
    }
    return request.texts("attrs");
  }

  /** Reads a part of a request, and makes any fault in it a breach of the protocol. */
  static <T> T wellFormed(Supplier<T> reader) {
    try {
      return reader.get();
    } catch (FormatException e) {
      throw malformed(FutureFailures.messageOf(e));
    }
  }

  private static Timestamp sinceOf(Fields request) {
    double seconds = request.number("since", 0);
    if (seconds < 0) {
      throw request.expected("since", "a time of 0 or later");
    }
    return Timestamp.ofSeconds(seconds);
  }

  private static Predicate<Job> notEndedBy(Timestamp since) {
    return job ->
        job.dated(Objects.requireNonNullElse(job.entered(JobState.INACTIVE), Timestamp.NEVER))
            .isAfter(since);
  }

  private static RpcException malformed(String problem) {
    return new RpcException(Errno.EPROTO, "invalid payload: " + problem);
  }
}
