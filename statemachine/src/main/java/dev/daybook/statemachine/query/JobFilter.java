package dev.daybook.statemachine.query;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.NodeNames;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobState;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Turns a constraint of RFC 43 into a test of jobs. */
public final class JobFilter {
  /** Each term is tried on every job, so their number is bounded. */
  static final int MAX_TERMS = 1000;

  /** Flux's "unknown user". */
  private static final long ANYONE = 0xFFFF_FFFFL;

  private static final Pattern COMPARISON =
      Pattern.compile("([<>])(=?)(\\d+(?:\\.\\d*)?(?:[eE][+-]?\\d+)?)");

  private int terms;

  private JobFilter() {}

  public static Predicate<Job> parse(JsonNode constraint) {
    return new JobFilter().term(constraint);
  }

  /** The one user whose jobs alone can pass a constraint, where that is plain to see. */
  public static OptionalLong onlyUser(JsonNode constraint) {
    JsonNode userids = constraint.path("userid");
    if (userids.size() == 1 && useridOf(userids.path(0)) != ANYONE) {
      return OptionalLong.of(useridOf(userids.path(0)));
    }
    return constraint
        .path("and")
        .valueStream()
        .flatMapToLong(term -> onlyUser(term).stream())
        .findFirst();
  }

  private static long useridOf(JsonNode value) {
    return value.asLong() & 0xFFFF_FFFFL;
  }

  private Predicate<Job> term(JsonNode constraint) {
    if (++terms > MAX_TERMS) {
      throw refusal("more than " + MAX_TERMS + " terms");
    }
    if (constraint.isMissingNode()
        || constraint.isNull()
        || (constraint.isObject() && constraint.isEmpty())) {
      return job -> true;
    }
    if (!constraint.isObject()
        || constraint.size() != 1
        || !constraint.elements().next().isArray()) {
      throw refusal("expected one operator and a list of values");
    }
    String operator = constraint.fieldNames().next();
    List<JsonNode> values = constraint.get(operator).valueStream().toList();
    return switch (operator) {
      case "and" -> allOf(values);
      case "not" -> allOf(values).negate();
      case "or" ->
          values.isEmpty()
              ? job -> true
              : values.stream().map(this::term).reduce(Predicate::or).orElseThrow();
      case "userid" -> userids(values);
      case "name" -> oneOf(values, Job::name);
      case "queue" -> oneOf(values, Job::queue);
      case "bank" -> oneOf(values, job -> Objects.toString(job.jobspec().bank(), ""));
      case "user" -> oneOf(values, job -> job.imported() == null ? "" : job.imported().user());
      case "array_id" -> oneOf(values, job -> Objects.toString(job.jobspec().arrayId(), ""));
      case "states" -> {
        int mask = mask(values, JobFilter::stateMask);
        yield job -> job.state().isIn(mask);
      }
      case "results" -> {
        int mask = mask(values, name -> named(JobResult.values(), name).bit());
        yield job -> job.result() != null && (job.result().bit() & mask) != 0;
      }
      case "hostlist" -> {
        Set<String> hosts = Set.copyOf(Hostlist.expand(String.join(",", texts(values))));
        yield ranOn(
            share ->
                hosts.contains(share.host()) || hosts.contains(NodeNames.hostOf(share.host())));
      }
      case "ranks" -> {
        IdSet ranks = texts(values).stream().map(IdSet::parse).reduce(IdSet.EMPTY, IdSet::union);
        yield ranOn(share -> ranks.contains(share.rank()));
      }
      default -> time(operator, values);
    };
  }

  private Predicate<Job> allOf(List<JsonNode> values) {
    return values.stream().map(this::term).reduce(Predicate::and).orElse(job -> true);
  }

  private static Predicate<Job> userids(List<JsonNode> values) {
    if (!values.stream().allMatch(JsonNode::isIntegralNumber)) {
      throw refusal("userid takes integers");
    }
    Set<Long> userids = values.stream().map(JobFilter::useridOf).collect(Collectors.toSet());
    return userids.contains(ANYONE) ? job -> true : job -> userids.contains(job.userid());
  }

  private static Predicate<Job> oneOf(List<JsonNode> values, Function<Job, String> field) {
    Set<String> wanted = Set.copyOf(texts(values));
    return job -> wanted.contains(field.apply(job));
  }

  private static Predicate<Job> ranOn(Predicate<ResourceSet.Share> test) {
    return job -> job.wasAllocated() && job.resources().shares().stream().anyMatch(test);
  }

  private static Predicate<Job> time(String operator, List<JsonNode> values) {
    JobState state =
        Arrays.stream(JobState.values())
            .filter(candidate -> JobAttributes.timeName(candidate).equals(operator))
            .findFirst()
            .orElseThrow(() -> refusal("unknown operator " + FormatException.quote(operator)));
    var comparison = COMPARISON.matcher(values.size() == 1 ? values.get(0).asText() : "");
    if (!comparison.matches()) {
      throw refusal(operator + " takes one value such as \">1700000000\"");
    }
    int wantedSign = comparison.group(1).equals(">") ? 1 : -1;
    boolean orEqual = !comparison.group(2).isEmpty();
    Timestamp bound = Timestamp.ofSeconds(Double.parseDouble(comparison.group(3)));
    return job -> {
      Timestamp entered = job.entered(state);
      return entered != null
          && (job.dated(entered).equals(bound)
              ? orEqual
              : Integer.signum(job.dated(entered).compareTo(bound)) == wantedSign);
    };
  }

  private static int mask(List<JsonNode> values, ToIntFunction<String> byName) {
    return values.stream()
        .mapToInt(
            value ->
                value.isIntegralNumber()
                    ? value.asInt()
                    : byName.applyAsInt(value.asText().toUpperCase(Locale.ROOT)))
        .reduce(0, (left, right) -> left | right);
  }

  private static int stateMask(String name) {
    return switch (name) {
      case "PENDING" -> JobState.PENDING;
      case "RUNNING" -> JobState.RUNNING;
      case "ACTIVE" -> JobState.ACTIVE;
      default -> named(JobState.values(), name).bit();
    };
  }

  private static <E extends Enum<E>> E named(E[] choices, String name) {
    return Arrays.stream(choices)
        .filter(choice -> choice.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                refusal(
                    FormatException.quote(name) + " is not one of " + Arrays.toString(choices)));
  }

  private static List<String> texts(List<JsonNode> values) {
    if (!values.stream().allMatch(JsonNode::isTextual)) {
      throw refusal("each value must be a string");
    }
    return values.stream().map(JsonNode::asText).toList();
  }

  private static FormatException refusal(String problem) {
    return new FormatException("constraint: " + problem);
  }
}
