package dev.daybook.bench.table;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs the workloads, for Daybook and for Flux in turn, and prints the table. */
public final class ComparisonTable {
  private static final Set<Column> ALL = EnumSet.allOf(Column.class);
  private static final Set<Column> BOTH = EnumSet.of(Column.DAYBOOK, Column.TENTH, Column.FLUX);
  private static final Set<Column> OURS = EnumSet.of(Column.DAYBOOK, Column.TENTH);

  private interface Body {
    void run(Trial trial) throws IOException;
  }

  private record Workload(String name, Set<Column> columns, Body body) {}

  private static final List<Workload> WORKLOADS =
      List.of(
          new Workload("lives", ALL, Lives::simulated),
          new Workload("queue", ALL, LongQueue::run),
          new Workload("unlike", BOTH, LongQueue::unlike),
          new Workload("replicated", EnumSet.of(Column.DAYBOOK), Replicated::run),
          new Workload("single", ALL, OneAtATime::run),
          new Workload("starts", ALL, Starts::oneCoreJobs),
          new Workload("easy", BOTH, Starts::easy),
          new Workload("environments", OURS, Environments::run),
          new Workload("appends", EnumSet.of(Column.DAYBOOK), InnerLoops::appends),
          new Workload("replay", OURS, InnerLoops::replay),
          new Workload("real", ALL, Lives::real),
          new Workload("commands", EnumSet.of(Column.DAYBOOK, Column.FLUX), CommandLatency::run));

  private ComparisonTable() {}

  /** The words name workloads and columns to keep, and give the number of rounds. */
  public static void run(Path checkout, List<String> words) throws IOException {
    List<String> rest = new ArrayList<>(words);
    List<Workload> workloads = chosen(WORKLOADS, Workload::name, rest);
    List<Column> columns =
        chosen(List.of(Column.values()), column -> column.name().toLowerCase(Locale.ROOT), rest);
    if (!String.join(" ", rest).matches("[1-9]?")) {
      throw new IllegalArgumentException(
          "expected a number of rounds, daybook, tenth, flux, attached, or any of "
              + WORKLOADS.stream().map(Workload::name).toList());
    }
    if (Stream.of(System.getenv("PATH").split(":", -1))
        .noneMatch(bin -> Files.isExecutable(Path.of(bin, "flux")))) {
      System.err.println("flux is not on PATH, so the table has no ratios");
      columns = columns.stream().filter(OURS::contains).toList();
    }
    Results results = new Results();
    for (int round = rest.isEmpty() ? 3 : Integer.parseInt(rest.get(0)); round > 0; round--) {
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
