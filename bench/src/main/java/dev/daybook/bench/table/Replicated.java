package dev.daybook.bench.table;

import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Replicas;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import java.io.IOException;

/** A group of three on this machine, beside one copy given the same jobs. */
final class Replicated {
  private static final InventedNodes CLUSTER = new InventedNodes(1000);
  private static final int PENDING = 100_000;

  private Replicated() {}

  static void run(Trial trial) throws IOException {
    double alone;
    try (Server server = trial.start(CLUSTER)) {
      alone = submissionRate(server);
    }
    try (Replicas replicas = new Replicas(trial.checkout())) {
      try (Server backend = member(trial, replicas, "a")) {
        double rate = submissionRate(backend);
        trial.record(Measure.REPLICATED_SUBMISSIONS, rate);
        trial.record(Measure.REPLICATED_OVER_ALONE, rate / alone);
      }
      Stopwatch watch = new Stopwatch();
      replicas.stop("b");
      try (Server successor = member(trial, replicas, "b")) {
        LongQueue.awaitScheduling(successor, PENDING);
        trial.record(Measure.TAKEOVER, watch.seconds());
      }
    }
  }

  private static Server member(Trial trial, Replicas replicas, String name) throws IOException {
    return new Server(
        trial.checkout(), Server.Kind.STANDALONE, CLUSTER, "", replicas.optionsOf(name));
  }

  private static double submissionRate(Server server) throws IOException {
    try (Load load = new Load(server)) {
      LongQueue.occupy(load, CLUSTER);
      return PENDING / LongQueue.fill(load, PENDING);
    }
  }
}
