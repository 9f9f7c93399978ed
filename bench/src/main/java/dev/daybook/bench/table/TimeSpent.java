package dev.daybook.bench.table;

import dev.daybook.bench.load.Footprint;
import dev.daybook.bench.load.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Where a server's CPU time goes: by thread in a backend or a broker, and by program in the others.
 */
final class TimeSpent {
  private static final int SHOWN = 14;
  private static final String CLIENT = "the client";

  private final Server server;
  private final Map<String, Double> before;

  TimeSpent(Server server) throws IOException {
    this.server = server;
    this.before = read();
  }

  /** Forgets the server's past, for one that is about to be started again. */
  TimeSpent ofNextStart() {
    before.keySet().retainAll(Set.of(CLIENT));
    return this;
  }

  private Map<String, Double> read() throws IOException {
    Map<String, Double> seconds = new HashMap<>(new Footprint(server.process()).cpuSeconds());
    for (ProcessHandle other : server.otherProcesses()) {
      String line = other.info().commandLine().orElse("");
      if (line.contains("flux-broker") && !line.contains("flux-start")) {
        new Footprint(other)
            .cpuSeconds()
            .forEach((name, spent) -> seconds.merge(name, spent, Double::sum));
      } else if (line.contains("--attach")) {
        new Footprint(other)
            .cpuSeconds()
            .forEach((name, spent) -> seconds.merge("Daybook's " + name, spent, Double::sum));
      } else {
        seconds.merge(Server.roleOf(other), secondsOf(other), Double::sum);
      }
    }
    seconds.put(CLIENT, secondsOf(ProcessHandle.current()));
    return seconds;
  }

  private static double secondsOf(ProcessHandle process) {
    return process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos() / 1e9;
  }

  /** Prints the largest shares, in microseconds for each of so many jobs. */
  void print(int jobs) throws IOException {
    Map<String, Double> spent = read();
    spent.replaceAll((name, seconds) -> (seconds - before.getOrDefault(name, 0.0)) * 1e6 / jobs);
    String shares =
        spent.entrySet().stream()
            .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
            .limit(SHOWN)
            .map(share -> share.getKey() + " " + Results.figure(share.getValue()))
            .collect(Collectors.joining(", "));
    System.err.println("  µs of CPU for each job: " + shares);
  }
}
