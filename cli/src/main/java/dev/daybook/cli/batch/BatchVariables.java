package dev.daybook.cli.batch;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The variables that a script for Slurm or PBS most likely reads. {@code start.sh} adds those that
 * depend on where it runs.
 *
 * @param hasScriptsShape whether the directives, not the command's options, gave the tasks and
 *     cores
 * @param directory where it was submitted
 */
public record BatchVariables(
    Translation translation, boolean hasScriptsShape, Optional<Array> array, String directory) {
  /** The array that the jobs are in. */
  public record Array(UUID id, IdSet indexes) {
    /** The same for all its jobs. It cannot be the first job's id, which is not known yet. */
    public String number() {
      return Long.toString(id.getMostSignificantBits() >>> 33);
    }
  }

  /** A value that begins with a template is filled in when the job starts. */
  public Map<String, String> of(JsonNode jobspec, boolean hasOwnDirectory) {
    Jobspec job = Submission.parse(jobspec).jobspec();
    JsonNode system = jobspec.at("/attributes/system");
    long tasks = hasScriptsShape ? translation.shape.taskCount() : job.request().totalSlots();
    long cores =
        hasScriptsShape
            ? Math.max(1, translation.shape.coresPerTask)
            : job.request().totalCores() / tasks;
    Map<String, String> variables = new TreeMap<>();
    BiConsumer<String, @Nullable Object> set =
        (names, value) -> {
          for (String name : value == null ? new String[0] : names.split(" ", -1)) {
            variables.put(name, String.valueOf(value));
          }
        };
    if (translation.dialect() == Dialect.SLURM) {
      set.accept("SLURM_JOB_ID SLURM_JOBID", "{{id.dec}}");
      set.accept("SLURM_JOB_NAME", "{{name}}");
      set.accept("SLURM_JOB_NUM_NODES SLURM_NNODES", "{{nnodes}}");
      set.accept("SLURM_CPUS_ON_NODE SLURM_JOB_CPUS_PER_NODE", "{{node.ncores}}");
      set.accept("SLURM_SUBMIT_DIR", directory);
      set.accept("SLURM_NTASKS SLURM_NPROCS", tasks);
      set.accept("SLURM_CPUS_PER_TASK", cores);
      set.accept("SLURM_PROCID SLURM_LOCALID SLURM_NODEID", 0);
      set.accept("SLURM_JOB_PARTITION", job.queue());
      set.accept("SLURM_JOB_ACCOUNT", job.bank());
      set.accept("SLURM_NTASKS_PER_NODE", ifGiven(translation.shape.tasksPerNode));
      set.accept("SLURM_MEM_PER_NODE", ifGiven(translation.shape.memoryPerNode >> 20));
      set.accept("SLURM_MEM_PER_CPU", ifGiven(translation.shape.memoryPerCore >> 20));
      array.ifPresent(
          all -> {
            set.accept("SLURM_ARRAY_JOB_ID", all.number());
            set.accept("SLURM_ARRAY_TASK_COUNT", all.indexes.size());
            set.accept("SLURM_ARRAY_TASK_MIN", all.indexes.first());
            set.accept("SLURM_ARRAY_TASK_MAX", all.indexes.last());
          });
    } else if (translation.dialect() == Dialect.PBS) {
      set.accept("PBS_JOBID", "{{id.dec}}");
      set.accept("PBS_JOBNAME", "{{name}}");
      set.accept("PBS_NUM_NODES", "{{nnodes}}");
      set.accept("PBS_NUM_PPN NCPUS", "{{node.ncores}}");
      set.accept("PBS_ENVIRONMENT", "PBS_BATCH");
      set.accept("PBS_O_WORKDIR", directory);
      set.accept("PBS_O_INITDIR", hasOwnDirectory ? system.path("cwd").asText() : "");
      set.accept("PBS_NP", tasks);
      set.accept("PBS_QUEUE", job.queue());
    }
    return variables;
  }

  private static @Nullable Long ifGiven(long amount) {
    return amount == 0 ? null : amount;
  }
}
