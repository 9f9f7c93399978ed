package dev.daybook.bench.table;

import dev.daybook.bench.load.InventedHistory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** {@code daybook replay} on large histories of other systems. */
final class Histories {
  private static final int ROWS = 1_000_000;
  private static final int PBS_ROWS_PER_JOB = 3;
  private static final int FLUX_ROWS_PER_JOB = 10;

  private Histories() {}

  static void simulate(Trial trial) throws IOException {
    String trace = System.getenv("CURIE_SAMPLE");
    if (trace == null) {
      System.err.println("replay simulate is left out, since CURIE_SAMPLE names no trace");
    } else {
      trial.record(Measure.SIMULATE, Trial.cpuTime(trial.daybook("replay", "simulate", trace)));
    }
  }

  static void imports(Trial trial) throws IOException {
    Path source = Files.createTempFile("daybook-bench", ".log");
    Path database = Path.of(source + ".db");
    try {
      InventedHistory.sacct(source, ROWS);
      time(trial, Measure.SACCT_USAGE, "usage", source, "--by", "month,bank,user");
      time(trial, Measure.SACCT_JOBS, "jobs", source, "--csv");
      time(trial, Measure.SACCT_EXPORT, "export", source, "-o", database.toString());
      time(trial, Measure.PBS_USAGE, "usage", InventedHistory.pbs(source, ROWS / PBS_ROWS_PER_JOB));
      time(
          trial,
          Measure.DUMP_USAGE,
          "usage",
          InventedHistory.fluxDump(source, ROWS / FLUX_ROWS_PER_JOB));
    } finally {
      Files.deleteIfExists(source);
      Files.deleteIfExists(database);
    }
  }

  private static void time(
      Trial trial, Measure measure, String command, Path source, String... options)
      throws IOException {
    ProcessBuilder replay = trial.daybook("replay", command, source.toString());
    replay.command().addAll(List.of(options));
    replay.environment().putAll(Map.of("DAYBOOK_JAVA_OPTS", "-Xmx1g", "TZ", "UTC"));
    trial.record(measure, Trial.time(replay));
  }
}
