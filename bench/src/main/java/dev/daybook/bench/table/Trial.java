package dev.daybook.bench.table;

import dev.daybook.bench.load.Footprint;
import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** One run of one workload, for one column. */
record Trial(Path checkout, Column column, Results results) {
  boolean isDaybook() {
    return column == Column.STANDALONE || column == Column.ATTACHED;
  }

  Server start(InventedNodes cluster) throws IOException {
    return new Server(checkout, column.kind(), cluster, "");
  }

  ProcessBuilder daybook(String... arguments) {
    ProcessBuilder command = new ProcessBuilder(checkout.resolve("bin/daybook").toString());
    command.command().addAll(List.of(arguments));
    return command;
  }

  void record(Measure measure, double value) {
    results.add(measure, column, value);
  }

  /** Runs a command that must succeed, and returns how many seconds it took. */
  static double time(ProcessBuilder command) throws IOException {
    Stopwatch watch = new Stopwatch();
    Process process =
        command
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(command.command() + " failed");
    }
    return watch.seconds();
  }

  /** As {@link #time}, but the seconds are of CPU, as proc(5) gives those of ended children. */
  static double cpuTime(ProcessBuilder command) throws IOException {
    double before = childrensCpuSeconds();
    time(command);
    return childrensCpuSeconds() - before;
  }

  private static double childrensCpuSeconds() throws IOException {
    String[] fields = Files.readAllLines(Path.of("/proc/self/stat")).get(0).split(" ", -1);
    return (Long.parseLong(fields[15]) + Long.parseLong(fields[16])) / Footprint.TICKS_PER_SECOND;
  }
}
