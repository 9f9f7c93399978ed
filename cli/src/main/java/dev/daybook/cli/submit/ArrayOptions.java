package dev.daybook.cli.submit;

import static dev.daybook.cli.submit.AttributeOptions.child;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.FailureException;
import dev.daybook.cli.command.PlainArguments;
import dev.daybook.cli.command.UsageException;
import dev.daybook.statemachine.format.IdSet;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that make a job into an array. */
final class ArrayOptions {
  private static final int MAX_JOBS = 10_000_000;

  @Option(
      names = "--cc",
      paramLabel = "IDSET[%%N]",
      description =
          "Make an array: a job for each index, which is {cc} and $FLUX_JOB_CC to it. At most N run at once.")
  @Nullable String copies;

  @Option(
      names = "--each-line",
      paramLabel = "FILE",
      description = "Make an array: a job for each line, which replaces {line}.")
  @Nullable String lineFile;

  @Option(
      names = "--max-running",
      paramLabel = "N",
      description = "Let at most N jobs of the array run at once.")
  @Nullable String maxRunning;

  /** The lines, if any, are those of the indexes from 1. A limit of 0 is none. */
  record Members(UUID id, IdSet indexes, List<String> lines, int maxRunning) {
    void select(int index, Placeholders words) {
      words.select(index, lines.isEmpty() ? null : lines.get(index - 1));
    }

    void enrol(int index, ObjectNode system) {
      ObjectNode array = child(system, "array").put("id", id.toString()).put("index", index);
      if (maxRunning > 0) {
        array.put("max-running", maxRunning);
      }
      child(system, "environment").put("FLUX_JOB_CC", Integer.toString(index));
    }
  }

  boolean take(String option, PlainArguments arguments) {
    boolean mine = option.equals("--cc");
    if (mine) {
      copies = arguments.value();
    }
    return mine;
  }

  boolean isArray() {
    return copies != null || lineFile != null;
  }

  Optional<Members> members(Placeholders words) {
    if (copies != null && lineFile != null) {
      throw new UsageException("give --cc or --each-line, not both");
    }
    int limit = maxRunning == null ? 0 : words.count("--max-running", maxRunning, 1);
    if (lineFile != null) {
      List<String> lines =
          words.fileText(lineFile).lines().filter(line -> !line.isBlank()).toList();
      if (lines.isEmpty()) {
        throw new FailureException(lineFile + ": it has no lines to make jobs of");
      }
      return Optional.of(
          new Members(UUID.randomUUID(), IdSet.range(1, lines.size()), lines, limit));
    }
    if (copies == null) {
      if (limit > 0) {
        throw new UsageException("--max-running needs an array; add --cc or --each-line");
      }
      return Optional.empty();
    }
    String[] parts = copies.split("%", 2);
    IdSet indexes = UsageException.parsing("--cc", parts[0], IdSet::parse);
    if (indexes.isEmpty() || indexes.size() > MAX_JOBS) {
      throw new UsageException("--cc: expected from 1 to " + MAX_JOBS + " indexes");
    }
    int throttle = parts.length == 1 ? 0 : words.count("--cc, after %", parts[1], 1);
    return Optional.of(
        new Members(UUID.randomUUID(), indexes, List.of(), limit > 0 ? limit : throttle));
  }
}
