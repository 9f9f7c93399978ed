package dev.daybook.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * What a job asks for.
 *
 * @param nodes whole nodes, or 0 for one core
 * @param runTime how long it is simulated for; empty to run {@code true} for real
 * @param environment a JSON object's members
 */
public record Work(int nodes, int limitSeconds, String runTime, String environment, int urgency) {
  private static final String CORE =
      "{\"type\":\"slot\",\"count\":1,\"label\":\"task\",\"with\":[{\"type\":\"core\",\"count\":1}]}";

  public static Work oneCore(String runTime) {
    return new Work(0, 0, runTime, "", 16);
  }

  public static Work nodes(int count, int limitSeconds, String runTime) {
    return new Work(count, limitSeconds, runTime, "", 16);
  }

  public Work withEnvironment(String members) {
    return new Work(nodes, limitSeconds, runTime, members, urgency);
  }

  /** Behind all the others, and short enough to be backfilled. */
  public static Work lastInLine() {
    return new Work(0, 60, "1ms", "", 1);
  }

  /** Every job has a name of its own, so no two requests are alike. */
  byte[] jobspec(long number) {
    String resources =
        nodes == 0
            ? CORE
            : "{\"type\":\"node\",\"count\":"
                + nodes
                + ",\"exclusive\":true,\"with\":["
                + CORE
                + "]}";
    String simulation =
        runTime.isEmpty() ? "" : ",\"exec\":{\"test\":{\"run_duration\":\"" + runTime + "\"}}";
    return ("{\"version\":1,\"resources\":["
            + resources
            + "],\"tasks\":[{\"command\":[\"/bin/true\"],\"slot\":\"task\",\"count\":{\"per_slot\":1}}]"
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
