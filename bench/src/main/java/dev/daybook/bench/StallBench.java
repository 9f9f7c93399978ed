package dev.daybook.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.host.ProcessUser;
import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Queues that are costly to plan: how long a whole pass takes, and how long a request waits
 * meanwhile.
 */
final class StallBench {
  private static final int NODES = 1000;
  private static final int RESERVATIONS = 500;

  /**
   * @param exclusive whether its jobs ask for whole nodes, or for half the cores of each
   */
  private record Case(
      String policy, int queues, int jobsEach, boolean exclusive, int reservations) {}

  private StallBench() {}

  static void run(Path checkout) throws IOException {
    System.out.println(
        "| Policy | Queues | Jobs in each | Of each node | Reservations | A whole pass | Slowest request |\n|---|---|---|---|---|---|---|");
    for (Case each :
        List.of(
            new Case("conservative", 4, 32, true, 0),
            new Case("conservative", 4, 32, false, 0),
            new Case("easy", 100, 1, true, 0),
            new Case("easy", 1, 1, true, RESERVATIONS))) {
      try (Server server =
              new Server(checkout, Server.Kind.STANDALONE, new InventedNodes(NODES), config(each));
          Load load = new Load(server)) {
        System.out.printf(
            Locale.ROOT,
            "| `%s` | %d | %d | %s | %d | %s |%n",
            each.policy,
            each.queues,
            each.jobsEach,
            each.exclusive ? "all" : "half",
            each.reservations,
            measure(each, load));
      }
    }
  }

  private static String config(Case each) {
    return "[scheduler]\npolicy = '"
        + each.policy
        + "'\n"
        + IntStream.range(0, each.queues)
            .mapToObj(queue -> "[queues.q" + queue + "]\n")
            .collect(Collectors.joining());
  }

  private static String measure(Case each, Load load) {
    load.call("job-ingest.submit", submission(0, 1, true));
    load.awaitJobsIn("run", 1);
    load.setQueueStarted(false);
    JsonNode last = Json.object();
    for (int job = 0; job < each.queues * each.jobsEach; job++) {
      last = load.call("job-ingest.submit", submission(job % each.queues, NODES, each.exclusive));
    }
    ObjectNode question = Json.object().set("id", last.path("id"));
    question.putArray("attrs").add("annotations");
    List<Double> waits = new ArrayList<>();
    Stopwatch pass = new Stopwatch();
    timed(waits, () -> load.setQueueStarted(true));
    for (boolean[] booked = {false}; !booked[0]; ) {
      timed(
          waits,
          () ->
              booked[0] = load.call("job-list.list-id", question).findValue("t_estimate") != null);
    }
    double passSeconds = pass.seconds();
    timed(waits, () -> load.call("job-ingest.submit", submission(0, 1, true)));
    double now = System.currentTimeMillis() / 1000.0;
    for (int window = 1; window <= each.reservations; window++) {
      JsonNode request =
          Json.object()
              .put("targets", "all")
              .put("start", now + 1800.0 * window)
              .put("end", now + 1800.0 * window + 600);
      timed(waits, () -> load.call("daybook.reservation-add", request));
    }
    return String.format(
        Locale.ROOT, "%.2f s | %.0f ms", passSeconds, 1000 * Collections.max(waits));
  }

  private static void timed(List<Double> waits, Runnable request) {
    Stopwatch watch = new Stopwatch();
    request.run();
    waits.add(watch.seconds());
  }

  private static JsonNode submission(int queue, int nodes, boolean exclusive) {
    String jobspec =
        """
    {"version": 1,
     "resources": [{"type": "node", "count": %d, "exclusive": %b, "with": [
       {"type": "slot", "count": 1, "label": "task", "with": [{"type": "core", "count": %d}]}]}],
     "tasks": [{"command": ["true"], "slot": "task", "count": {"per_slot": 1}}],
     "attributes": {"system": {"duration": 3600, "queue": "q%d", "exec": {"test": {"run_duration": "1h"}}}}}
    """
            .formatted(nodes, exclusive, InventedNodes.CORES / 2, queue);
    return Json.object()
        .put("J", JobspecEnvelope.wrap(jobspec.getBytes(UTF_8), ProcessUser.THIS.userid()));
  }
}
