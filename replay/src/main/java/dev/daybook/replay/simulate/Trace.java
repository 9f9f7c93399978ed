package dev.daybook.replay.simulate;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.replay.rebuild.Origin;
import dev.daybook.replay.rebuild.Progress;
import dev.daybook.replay.source.Sources;
import dev.daybook.replay.source.input.SourceFile;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Simulation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A workload, and the cluster that it ran on.
 *
 * @param arrivals in the order of their times
 * @param skipped how many records were left out, by reason
 * @param config the cluster's configuration, or null if the source does not say
 * @param nodes the cluster's nodes, or null if only the configuration describes them
 * @param userids those of the users whom the source itself names
 */
public record Trace(
    List<Arrival> arrivals,
    Map<String, Integer> skipped,
    @Nullable JsonNode config,
    @Nullable Inventory nodes,
    Machine machine,
    Map<String, Long> userids) {

  /** How the cluster is known. */
  public enum Machine {
    /** With its configuration, from a journal. */
    JOURNALED,
    /** The source has its nodes, and not its queues. */
    STATED,
    /** It is the least that could have run the jobs as they ran. */
    INFERRED
  }

  /**
   * One job.
   *
   * @param id what the source calls it, and its dependents know it by
   * @param run how it ran
   * @param realWait null if it is not known
   */
  public record Arrival(
      JobId id,
      Timestamp time,
      long userid,
      int urgency,
      Jobspec jobspec,
      Simulation run,
      @Nullable String name,
      List<Prerequisite> prerequisites,
      @Nullable Duration realWait) {}

  /**
   * The jobs of any source. A trace in the Standard Workload Format may lack the starts that a
   * history needs.
   */
  public static Trace read(Path path, Consumer<String> warnings, Progress progress)
      throws IOException {
    if (Files.notExists(path) || Files.isDirectory(path)) {
      return HistoryTrace.read(Sources.open(path, warnings, progress));
    }
    try (SourceFile file = new SourceFile(path)) {
      return Sources.kindOf(file.head()) == Origin.Kind.SWF
          ? SwfTrace.read(file)
          : HistoryTrace.read(Sources.open(file, warnings, progress));
    }
  }
}
