package dev.daybook.cli.job;

import dev.daybook.cli.command.UsageException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options that shape a table of jobs, as a picocli mixin. */
public final class TableOptions {
  @Option(
      names = {"-o", "--columns"},
      split = ",",
      paramLabel = "NAME",
      description =
          "Show these: jobid, queue, user, name, state, tasks, nodes, time, cpu, memory, info, bank, index, cores, gpus, hosts, limit, urgency, priority, submitted, started, ended, exit or cwd.")
  List<String> columns = new ArrayList<>();

  @Option(names = "--expand", description = "Give each job of an array its own row.")
  boolean expand;

  /** JSON and CSV always have every job, and all that is known of it. */
  public void requireTable(boolean isTable) {
    if (!isTable && !columns.isEmpty()) {
      throw new UsageException("--columns is for the table, not for --json or --csv");
    }
  }

  public boolean foldsArrays() {
    return !expand;
  }
}
