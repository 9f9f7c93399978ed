package dev.daybook.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a job asks for.
 *
 * @param nodes whole nodes, or 0 for some cores anywhere
 * @param runTime how long it is simulated for; empty to run {@code true} for real
 * @param user empty for the user who runs the benchmark
 */
public record Work(
    int nodes,
    int cores,
    int limitSeconds,
    String runTime,
    List<String> arguments,
    String environment,
    int urgency,
    OptionalLong user) {
  private static final int USERS = 100;
  private static final long FIRST_USER = 60_000;

  /** 4 KB, as a login with a few modules has. */
  public static final Map<String, String> LOGIN =
      IntStream.range(0, 56)
          .boxed()
          .collect(Collectors.toMap(n -> "VARIABLE_" + n, n -> "/opt/tool".repeat(6) + n));

  private static final String LOGIN_AS_JSON =
      LOGIN.entrySet().stream()
          .map(each -> "\"" + each.getKey() + "\":\"" + each.getValue() + "\",")
          .collect(Collectors.joining());

  /** As the jobs of an array are: alike but for their names. */
  public static Work oneCore(String runTime) {
    return new Work(0, 1, 0, runTime, List.of(), "", 16, OptionalLong.empty());
  }

  public static Work nodes(int count, int limitSeconds, String runTime) {
    return new Work(count, 1, limitSeconds, runTime, List.of(), "", 16, OptionalLong.empty());
  }

  /** Behind all the others, and short enough to be backfilled. */
  public static Work lastInLine() {
    return new Work(0, 1, 60, "1ms", List.of(), "", 1, OptionalLong.empty());
  }

  /**
   * As users make them, with a command, a time limit and an environment of its own. One in four
   * asks for whole nodes. The same number always gives the same job.
   */
  public static Work mixed(int number, String runTime) {
    SplittableRandom random = new SplittableRandom(number);
    return random.nextInt(4) == 0
        ? unique(number, 1 + random.nextInt(8), 1, runTime)
        : unique(number, 0, 1 + random.nextInt(32), runTime);
  }

  /** As {@link #mixed}, but of a given size. */
  public static Work unique(int number, int nodes, int cores, String runTime) {
    return new Work(
        nodes,
        cores,
        60 * (10 + new SplittableRandom(-number).nextInt(1430)),
        runTime,
        List.of("--input", "sample-" + number + ".dat"),
        LOGIN_AS_JSON + "\"SAMPLE\":\"" + number + "\"",
        16,
        OptionalLong.empty());
  }

  public static long userOf(int number) {
    return FIRST_USER + number % USERS;
  }

  public Work by(long userid) {
    return new Work(
        nodes,
        cores,
        limitSeconds,
        runTime,
        arguments,
        environment,
        urgency,
        OptionalLong.of(userid));
  }

  /** Takes the members of a JSON object. */
  public Work withEnvironment(String members) {
    return new Work(nodes, cores, limitSeconds, runTime, arguments, members, urgency, user);
  }

  /** Every job has a name of its own, so no two requests are alike. */
  byte[] jobspec(long number) {
    String slots =
        "{\"type\":\"slot\",\"count\":"
            + cores
            + ",\"label\":\"task\",\"with\":[{\"type\":\"core\",\"count\":1}]}";
    String resources =
        nodes == 0
            ? slots
            : "{\"type\":\"node\",\"count\":"
                + nodes
                + ",\"exclusive\":true,\"with\":["
                + slots
                + "]}";
    String simulation =
        runTime.isEmpty() ? "" : ",\"exec\":{\"test\":{\"run_duration\":\"" + runTime + "\"}}";
    return ("{\"version\":1,\"resources\":["
            + resources
            + "],\"tasks\":[{\"command\":[\"/bin/true"
            + (arguments.isEmpty() ? "" : "\",\"" + String.join("\",\"", arguments))
            + "\"],\"slot\":\"task\",\"count\":{\"per_slot\":1}}]"
            + ",\"attributes\":{\"system\":{\"duration\":"
            + limitSeconds
            + ",\"cwd\":\"/tmp\",\"job\":{\"name\":\"job"
            + number
            + "\"},\"environment\":{"
            + environment
            + "}"
            + simulation
            + "}}}")
        .getBytes(UTF_8);
  }
}
