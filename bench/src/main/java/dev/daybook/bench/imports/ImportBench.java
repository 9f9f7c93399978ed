package dev.daybook.bench.imports;

import dev.daybook.bench.load.Stopwatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs {@code daybook replay} on large histories of other systems, with 1 GB of heap. */
public final class ImportBench {
  private static final int ROWS = 1_000_000;
  private static final int PBS_ROWS_PER_JOB = 3;
  private static final int FLUX_ROWS_PER_JOB = 10;

  private ImportBench() {}

  public static void run(Path checkout) throws IOException {
    Path source = Files.createTempFile("daybook-bench", ".log");
    Path database = Path.of(source + ".db");
    try {
      System.out.println("| Source | Command | Time |\n|---|---|---|");
      String sacct = "`sacct`, 1,000,000 jobs";
      InventedHistory.sacct(source, ROWS);
      time(checkout, sacct, source, "usage", "--by", "month,bank,user");
      time(checkout, sacct, source, "jobs", "--csv");
      time(checkout, sacct, source, "export", "-o", database.toString());
      time(
          checkout,
          "PBS, 1,000,000 records",
          InventedHistory.pbs(source, ROWS / PBS_ROWS_PER_JOB),
          "usage");
      time(
          checkout,
          "A dump of Flux, 1,000,000 events",
          InventedHistory.fluxDump(source, ROWS / FLUX_ROWS_PER_JOB),
          "usage");

    } finally {
      Files.deleteIfExists(source);
      Files.deleteIfExists(database);
    }
  }

  private static void time(
      Path checkout, String label, Path source, String command, String... options)
      throws IOException {
    ProcessBuilder replay =
        new ProcessBuilder(
            checkout.resolve("bin/daybook").toString(), "replay", command, source.toString());
    replay.command().addAll(List.of(options));
    replay.environment().putAll(Map.of("DAYBOOK_JAVA_OPTS", "-Xmx1g", "TZ", "UTC"));
    Stopwatch watch = new Stopwatch();
    int code =
        replay
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start()
            .onExit()
            .join()
            .exitValue();
    System.out.printf(
        Locale.ROOT,
        "| %s | `replay %s` | %.1f s%s |%n",
        label,
        command,
        watch.seconds(),
        code == 0 ? "" : ", and failed");
  }
}
