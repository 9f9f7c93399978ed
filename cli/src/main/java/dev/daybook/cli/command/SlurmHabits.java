package dev.daybook.cli.command;

import java.util.Map;
import java.util.Optional;

/** What to type in place of the words that users of Slurm try first. */
final class SlurmHabits {
  private static final Map<String, String> COMMANDS =
      Map.of(
          "sbatch",
          "batch",
          "srun",
          "run",
          "salloc",
          "run --pty bash",
          "squeue",
          "jobs",
          "scancel",
          "cancel",
          "sinfo",
          "resource list",
          "sacct",
          "replay jobs",
          "sprio",
          "priority",
          "sshare",
          "shares",
          "sreport",
          "usage");

  private static final Map<String, String> OPTIONS =
      Map.of(
          "--time",
          "-t",
          "-p",
          "-q",
          "--partition",
          "-q",
          "-A",
          "--bank",
          "--account",
          "--bank",
          "--gres",
          "-g",
          "--array",
          "--cc",
          "--mem-per-cpu",
          "--mem, which is for each task",
          "--cpus-per-task",
          "-c",
          "--constraint",
          "--requires");

  private SlurmHabits() {}

  static Optional<String> command(String word) {
    return Optional.ofNullable(COMMANDS.get(word)).map(ours -> "use daybook " + ours);
  }

  /** For the commands that submit jobs. */
  static Optional<String> option(String word) {
    return Optional.ofNullable(OPTIONS.get(word.split("=", 2)[0])).map(ours -> "use " + ours);
  }
}
