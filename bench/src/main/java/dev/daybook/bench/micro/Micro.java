package dev.daybook.bench.micro;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Statistics;

/** Runs the JMH benchmarks, each in a JVM of its own. */
public final class Micro {
  public static final int REPLAYED_JOBS = 100_000;

  private Micro() {}

  /** Operations a second, over the measured iterations. */
  public record Rate(double median, double lowest, double highest) {
    @Override
    public String toString() {
      return String.format(Locale.ROOT, "%,.0f/s (%,.0f to %,.0f)", median, lowest, highest);
    }
  }

  public record AppendRates(Rate journal, Rate plainFile) {}

  /** A thorough run of them all, which takes about four minutes, as a Markdown table. */
  public static String table() throws IOException {
    AppendRates appends = appends(true);
    return """
        | Measure | Median (range) |
        |---|---|
        | Journal appends, at batches of 64 | %s |
        | The same records to a plain synced file | %s |
        | Events replayed into state | %s |
        """
        .formatted(appends.journal, appends.plainFile, replay(REPLAYED_JOBS, true));
  }

  public static AppendRates appends(boolean thorough) throws IOException {
    Map<String, Rate> rates = measure(options(Appends.class, thorough));
    return new AppendRates(
        requireNonNull(rates.get("journal")), requireNonNull(rates.get("plainFile")));
  }

  /** Events a second, from a journal of this many jobs. */
  public static Rate replay(int jobs, boolean thorough) throws IOException {
    var options =
        options(Replay.class, thorough)
            .param("jobs", Integer.toString(jobs))
            .operationsPerInvocation(jobs * Replay.EVENTS_IN_A_LIFE);
    return requireNonNull(measure(options).get("wholeLives"));
  }

  private static ChainedOptionsBuilder options(Class<?> benchmarks, boolean thorough) {
    return new OptionsBuilder()
        .include(benchmarks.getName())
        .forks(thorough ? 3 : 1)
        .warmupIterations(thorough ? 5 : 3)
        .warmupTime(TimeValue.seconds(1))
        .measurementIterations(thorough ? 10 : 3)
        .measurementTime(TimeValue.seconds(1))
        // What Chronicle needs of the JVM.
        .jvmArgsPrepend(
            "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
            "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED")
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT);
  }

  private static Map<String, Rate> measure(ChainedOptionsBuilder options) throws IOException {
    Map<String, Rate> rates = new HashMap<>();
    try {
      for (RunResult result : new Runner(options.build()).run()) {
        Statistics each = result.getPrimaryResult().getStatistics();
        rates.put(
            result.getPrimaryResult().getLabel(),
            new Rate(each.getPercentile(50), each.getMin(), each.getMax()));
      }
    } catch (RunnerException e) {
      throw new IOException("JMH failed: " + e.getMessage(), e);
    }
    return rates;
  }
}
