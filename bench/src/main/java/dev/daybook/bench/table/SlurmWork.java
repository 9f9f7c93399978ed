package dev.daybook.bench.table;

import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Slurm;
import dev.daybook.bench.load.Stopwatch;
import java.io.IOException;

/** The workloads that Slurm can do too. */
final class SlurmWork {
  /** It starts a batch job only every few seconds on a core that has come free. */
  private static final int REAL_JOBS = 20;

  /** Each takes a run of sbatch. */
  private static final int QUEUED_JOBS = 30_000;

  private SlurmWork() {}

  static void realJobs(Trial trial) throws IOException {
    try (Slurm slurm = new Slurm(InventedNodes.THIS_HOST)) {
      Stopwatch watch = new Stopwatch();
      slurm.submit(REAL_JOBS, Lives::real);
      slurm.awaitEmptyQueue();
      trial.record(Measure.REAL_JOBS, REAL_JOBS / watch.seconds());
    }
  }

  static void queue(Trial trial) throws IOException {
    try (Slurm slurm = new Slurm(MixedQueue.CLUSTER)) {
      Stopwatch watch = new Stopwatch();
      slurm.submit(QUEUED_JOBS, MixedQueue::job);
      trial.record(Measure.SUBMISSIONS, QUEUED_JOBS / watch.seconds());
      slurm.stop();
      watch = new Stopwatch();
      slurm.restart(QUEUED_JOBS);
      trial.record(Measure.RESTART_PER_JOB, watch.seconds() * 1e6 / QUEUED_JOBS);
    }
  }

  static void commands(Trial trial) throws IOException {
    try (Slurm slurm = new Slurm(MixedQueue.CLUSTER)) {
      trial.record(
          Measure.SUBMIT_COMMAND, CommandLatency.medianMillis(slurm.sbatch(Lives.real(0))));
      trial.record(Measure.JOBS_COMMAND, CommandLatency.medianMillis(slurm.command("squeue")));
    }
  }
}
