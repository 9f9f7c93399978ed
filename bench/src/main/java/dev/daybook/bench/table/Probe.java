package dev.daybook.bench.table;

import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import dev.daybook.bench.load.Work;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * Many clients that submit a job and ask for the counts in turn, 100 requests a second in all, on a
 * fixed timetable. Each request is timed from when it was due, so a stall counts for as many
 * requests as it delays.
 */
final class Probe {
  private static final int CLIENTS = 20;
  private static final long INTERVAL_NANOS = 10_000_000;

  interface Disturbance {
    void run() throws IOException;
  }

  private final Readings millis = new Readings();
  private volatile boolean over;

  private Probe() {}

  /** The milliseconds that each request took. */
  static Readings during(Server server, Disturbance disturbance) throws IOException {
    Probe probe = new Probe();
    List<Load> clients = new ArrayList<>();
    try {
      while (clients.size() < CLIENTS) {
        clients.add(new Load(server));
      }
      long start = System.nanoTime();
      List<CompletableFuture<Void>> asking = new ArrayList<>();
      for (Load client : clients) {
        int place = asking.size();
        asking.add(
            CompletableFuture.runAsync(
                () -> probe.ask(client, place, start), work -> new Thread(work).start()));
      }
      disturbance.run();
      probe.over = true;
      asking.forEach(CompletableFuture::join);
      return probe.millis;
    } finally {
      for (Load client : clients) {
        client.close();
      }
    }
  }

  private void ask(Load client, int place, long start) {
    try {
      for (long due = start + place * INTERVAL_NANOS; !over; due += CLIENTS * INTERVAL_NANOS) {
        LockSupport.parkNanos(due - System.nanoTime());
        if (place % 2 == 0) {
          client.submit(Work.nodes(2, 3600, "1h"));
        } else {
          client.stats();
        }
        double took = new Stopwatch(due).millis();
        synchronized (millis) {
          millis.add(took);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
