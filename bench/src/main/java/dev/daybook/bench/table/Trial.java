package dev.daybook.bench.table;

import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import java.io.IOException;
import java.nio.file.Path;

/** One run of one workload, for one column. */
record Trial(Path checkout, Column column, Results results) {
  /** Flux gets as many jobs as it can do in some seconds, and is compared by its rate. */
  int size(int forDaybook, int forFlux) {
    return switch (column) {
      case DAYBOOK -> forDaybook;
      case TENTH -> forDaybook / 10;
      case FLUX, ATTACHED -> forFlux;
    };
  }

  boolean isStandalone() {
    return column.kind == Server.Kind.DAYBOOK;
  }

  Server start(InventedNodes cluster) throws IOException {
    return new Server(checkout, column.kind, cluster, "");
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
}
