package dev.daybook.bench.table;

import dev.daybook.bench.load.Footprint;
import dev.daybook.bench.load.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;

/** Where a server's CPU time goes: by thread in its first process, and by program in the others. */
final class TimeSpent {
  private static final int SHOWN = 10;

  private final Server server;
  private final Map<String, Double> before;

  TimeSpent(Server server) throws IOException {
    this.server = server;
    this.before = read();
  }

  private Map<String, Double> read() throws IOException {
    Map<String, Double> seconds = new Footprint(server.process()).cpuSeconds();
    server
        .otherProcesses()
        .forEach(child -> seconds.merge(nameOf(child), secondsOf(child), Double::sum));
    seconds.put("the client", secondsOf(ProcessHandle.current()));
    return seconds;
  }

  private static double secondsOf(ProcessHandle process) {
    return process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos() / 1e9;
  }

  private static String nameOf(ProcessHandle child) {
    String line = child.info().commandLine().orElse("");
    return line.contains("--attach")
        ? "Daybook"
        : line.contains("Relay") ? "the relay" : "other processes";
  }

  /** The largest shares, in microseconds for each of so many jobs. */
  String since(int jobs) throws IOException {
    Map<String, Double> spent = read();
    spent.replaceAll((name, seconds) -> (seconds - before.getOrDefault(name, 0.0)) * 1e6 / jobs);
    return spent.entrySet().stream()
        .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
        .limit(SHOWN)
        .map(share -> share.getKey() + " " + Results.figure(share.getValue()))
        .collect(Collectors.joining(", "));
  }
}
