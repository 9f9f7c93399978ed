package dev.daybook.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;

/**
 * A Slurm cluster of this user's on a scratch directory, with a MUNGE daemon of its own. It is
 * driven through its commands, since its protocol is not public.
 */
public final class Slurm implements AutoCloseable {
  private static final int COMMANDS_IN_FLIGHT = 4;
  private static final Duration POLL = Duration.ofMillis(20);

  private final Path scratch = Files.createTempDirectory("daybook-bench");
  private final List<Process> daemons = new ArrayList<>();
  private Process controller;

  /** Invented nodes have no daemon, so their partition takes jobs and starts none. */
  public Slurm(InventedNodes cluster) throws IOException {
    Files.setPosixFilePermissions(scratch, PosixFilePermissions.fromString("rwxr-xr-x"));
    Files.writeString(scratch.resolve("slurm.conf"), configuration(cluster));
    run("mungekey", "--keyfile=key");
    daemons.add(
        start(
            "munged",
            "--foreground",
            "--force",
            "--socket=" + scratch.resolve("munge"),
            "--key-file=key",
            "--pid-file=munged.pid",
            "--seed-file=seed"));
    await(() -> Files.exists(scratch.resolve("munge")));
    controller = start("slurmctld", "-D");
    if (cluster.nodes() == 0) {
      daemons.add(start("slurmd", "-D", "-N", "here"));
    }
    await(() -> succeeds("sinfo"));
  }

  private String configuration(InventedNodes cluster) throws IOException {
    String nodes =
        cluster.nodes() == 0
            ? "NodeName=here NodeAddr=127.0.0.1 CPUs=" + Runtime.getRuntime().availableProcessors()
            : "NodeName=n[0-%d] CPUs=%d State=CLOUD"
                .formatted(cluster.nodes() - 1, InventedNodes.CORES);
    return """
        ClusterName=bench
        SlurmctldHost=%s(127.0.0.1)
        SlurmctldPort=%d
        SlurmdPort=%d
        SlurmUser=%s
        SlurmdUser=%4$s
        AuthInfo=socket=%s/munge
        StateSaveLocation=%5$s/state
        SlurmdSpoolDir=%5$s/spool
        SlurmctldPidFile=%5$s/slurmctld.pid
        SlurmdPidFile=%5$s/slurmd.pid
        ProctrackType=proctrack/pgid
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU
        MaxJobCount=1000000
        %s
        PartitionName=all Nodes=ALL Default=YES State=%s
        """
        .formatted(
            Files.readString(Path.of("/proc/sys/kernel/hostname"))
                .strip()
                .replaceFirst("\\..*", ""),
            freePort(),
            freePort(),
            System.getProperty("user.name"),
            scratch,
            nodes,
            cluster.nodes() == 0 ? "UP" : "DOWN");
  }

  private static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0)) {
      return free.getLocalPort();
    }
  }

  public ProcessBuilder command(String... words) {
    ProcessBuilder command = new ProcessBuilder(words).directory(scratch.toFile());
    command.environment().put("SLURM_CONF", scratch.resolve("slurm.conf").toString());
    return command;
  }

  public ProcessBuilder sbatch(Work job) {
    ProcessBuilder sbatch =
        command(
            "sbatch",
            "--output=/dev/null",
            "--time=" + job.limitSeconds() / 60,
            "--wrap=/bin/true " + String.join(" ", job.arguments()));
    sbatch
        .command()
        .addAll(
            job.nodes() > 0
                ? List.of("--exclusive", "--nodes=" + job.nodes())
                : List.of("--ntasks=" + job.cores()));
    sbatch.environment().keySet().retainAll(Set.of("SLURM_CONF"));
    sbatch.environment().putAll(Work.LOGIN);
    return sbatch;
  }

  public void submit(int count, IntFunction<Work> jobs) throws IOException {
    Queue<Process> running = new ArrayDeque<>();
    for (int next = 0; next < count || !running.isEmpty(); ) {
      if (next < count && running.size() < COMMANDS_IN_FLIGHT) {
        running.add(logged(sbatch(jobs.apply(next++))).start());
      } else {
        requireSuccess(running.remove());
      }
    }
  }

  /** How many jobs are pending or running. */
  private long list() throws IOException {
    try (BufferedReader lines = command("squeue", "--noheader").start().inputReader(UTF_8)) {
      return lines.lines().count();
    }
  }

  public void awaitEmptyQueue() throws IOException {
    await(() -> list() == 0);
  }

  public void stop() {
    controller.destroy();
    controller.onExit().join();
  }

  /** Returns once it shows the job with this id. */
  public void restart(int jobId) throws IOException {
    controller = start("slurmctld", "-D");
    await(() -> succeeds("scontrol", "show", "job", "" + jobId));
  }

  private interface Condition {
    boolean holds() throws IOException;
  }

  private void await(Condition condition) throws IOException {
    for (Stopwatch watch = new Stopwatch();
        !condition.holds();
        LockSupport.parkNanos(POLL.toNanos())) {
      if (watch.seconds() > Load.PATIENCE.toSeconds()) {
        throw failure();
      }
    }
  }

  private boolean succeeds(String... words) throws IOException {
    return start(words).onExit().join().exitValue() == 0;
  }

  private void run(String... words) throws IOException {
    requireSuccess(start(words));
  }

  private void requireSuccess(Process command) throws IOException {
    if (command.onExit().join().exitValue() != 0) {
      throw failure();
    }
  }

  private IOException failure() throws IOException {
    List<String> log = Files.readAllLines(scratch.resolve("log"));
    return new IOException(
        "Slurm failed: " + log.subList(Math.max(0, log.size() - 10), log.size()));
  }

  private Process start(String... words) throws IOException {
    return logged(command(words)).start();
  }

  private ProcessBuilder logged(ProcessBuilder command) {
    return command
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .redirectError(ProcessBuilder.Redirect.appendTo(scratch.resolve("log").toFile()));
  }

  @Override
  public void close() throws IOException {
    daemons.add(controller);
    for (Process daemon : daemons) {
      daemon.descendants().forEach(ProcessHandle::destroyForcibly);
      daemon.destroyForcibly().onExit().join();
    }
    Server.delete(scratch);
  }
}
