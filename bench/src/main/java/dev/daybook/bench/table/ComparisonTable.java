package dev.daybook.bench.table;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;

/** Runs the workloads, for Daybook and its peers in turn, and prints the table. */
public final class ComparisonTable {
  private static final Set<Column> STANDALONE = EnumSet.of(Column.STANDALONE);
  private static final Set<Column> SLURM = EnumSet.of(Column.SLURM);
  private static final Set<Column> FLUX = EnumSet.of(Column.SIMPLE, Column.FLUXION);
  private static final Set<Column> ON_BROKERS =
      EnumSet.of(Column.ATTACHED, Column.SIMPLE, Column.FLUXION);
  private static final Set<Column> NOT_SLURM = EnumSet.complementOf(EnumSet.of(Column.SLURM));
  private static final Set<Column> ON_ONE_HOST =
      EnumSet.of(Column.STANDALONE, Column.SIMPLE, Column.FLUXION);
  private static final Set<Column> BACKFILLING =
      EnumSet.of(Column.ATTACHED, Column.STANDALONE, Column.FLUXION);

  private interface Body {
    void run(Trial trial) throws IOException;
  }

  private record Workload(String name, Set<Column> columns, Body body) {}

  private static final List<Workload> WORKLOADS =
      List.of(
          new Workload("brokers", ON_BROKERS, Lives::onBrokers),
          new Workload("real", ON_ONE_HOST, Lives::onOneHost),
          new Workload("real", SLURM, SlurmWork::realJobs),
          new Workload(
              "queue",
              EnumSet.of(Column.ATTACHED, Column.STANDALONE, Column.SIMPLE),
              MixedQueue::run),
          new Workload("queue", SLURM, SlurmWork::queue),
          new Workload("restart", FLUX, MixedQueue::restartFlux),
          new Workload("single", NOT_SLURM, OneAtATime::run),
          new Workload("lives", NOT_SLURM, Lives::simulated),
          new Workload("easy", BACKFILLING, Backfill::run),
          new Workload("commands", NOT_SLURM, CommandLatency::run),
          new Workload("commands", SLURM, SlurmWork::commands),
          new Workload("million", STANDALONE, LongQueue::run),
          new Workload("million", STANDALONE, Lives::ofAnArray),
          new Workload("replicated", STANDALONE, Replicated::run),
          new Workload("appends", STANDALONE, InnerLoops::appends),
          new Workload("replay", STANDALONE, InnerLoops::replay),
          new Workload("simulate", STANDALONE, Histories::simulate),
          new Workload("web", STANDALONE, WebPages::run),
          new Workload("imports", STANDALONE, Histories::imports));

  private ComparisonTable() {}

  /** The words name workloads and columns to keep, and give the number of rounds. */
  public static void run(Path checkout, List<String> words) throws IOException {
    List<String> rest = new ArrayList<>(words);
    List<Workload> workloads = chosen(WORKLOADS, Workload::name, rest);
    List<Column> columns =
        new ArrayList<>(
            chosen(
                List.of(Column.values()), column -> column.name().toLowerCase(Locale.ROOT), rest));
    if (!String.join(" ", rest).matches("[1-9]?")) {
      throw new IllegalArgumentException(
          "expected a number of rounds, attached, standalone, simple, fluxion, slurm, or any of "
              + WORKLOADS.stream().map(Workload::name).distinct().toList());
    }
    for (Column column : List.copyOf(columns)) {
      if (!column.isInstalled()) {
        System.err.println(column.heading + " is left out, since its programs are not on PATH");
        columns.remove(column);
      }
    }
    Results results = new Results();
    for (int round = rest.isEmpty() ? 1 : Integer.parseInt(rest.get(0)); round > 0; round--) {
      for (Workload workload : workloads) {
        for (Column column : columns) {
          if (workload.columns.contains(column)) {
            workload.body.run(new Trial(checkout, column, results));
          }
        }
      }
    }
    System.out.print(results.markdown());
  }

  /**
   * The choices that the words name, or all if they name none. It removes the names from the words.
   */
  private static <T> List<T> chosen(List<T> all, Function<T, String> name, List<String> words) {
    List<T> named = all.stream().filter(each -> words.contains(name.apply(each))).toList();
    named.forEach(each -> words.remove(name.apply(each)));
    return named.isEmpty() ? all : named;
  }
}
