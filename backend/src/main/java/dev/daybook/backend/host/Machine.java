package dev.daybook.backend.host;

import com.sun.management.OperatingSystemMXBean;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.IdSet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This machine's CPUs, as an inventory names them: core N is the Nth CPU that the daemon was
 * allowed when it started. Any thread may call it.
 */
public final class Machine {
  private static final Logger LOG = LoggerFactory.getLogger(Machine.class);
  private static final Path SELF = Path.of("/proc/self");
  private static final String ALLOWED = "Cpus_allowed_list:";
  private static final int PIN_ATTEMPTS = 5;

  /** There is one, since pinning changes for the whole process what this was read from. */
  public static final Machine THIS = read();

  private final String name;
  private final int[] cpus;
  private final AtomicBoolean warned = new AtomicBoolean();
  private volatile boolean daemonIsPinned;

  public Machine(String name, IdSet allowed) {
    this.name = name;
    this.cpus = allowed.stream().toArray();
  }

  private static Machine read() {
    try {
      return new Machine(
          Files.readString(Path.of("/proc/sys/kernel/hostname")).strip(), allowedTo(SELF));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** This machine as a cluster's only node. Its name is the kernel's, so no resolver is asked. */
  public Inventory.Host describe() {
    IdSet cores = IdSet.range(0, Runtime.getRuntime().availableProcessors() - 1);
    long memoryBytes =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return new Inventory.Host(
        0,
        name,
        new Inventory.Traits(cores, IdSet.EMPTY, IdSet.EMPTY, memoryBytes, "", List.of(), false));
  }

  public boolean isNamed(String host) {
    return Stream.of(name, name.split("\\.", 2)[0], "localhost").anyMatch(host::equalsIgnoreCase);
  }

  /** Whether all these cores exist here. The first time that some do not, it warns. */
  public boolean has(IdSet cores) {
    boolean all = cores.last() < cpus.length;
    if (!all && !warned.getAndSet(true)) {
      LOG.warn(
          "{} has cores 0-{}, so tasks that are given others, such as {}, are not pinned;"
              + " correct cores in resource.config",
          name,
          cpus.length - 1,
          cores.last());
    }
    return all;
  }

  public IdSet cpusOf(IdSet cores) {
    return IdSet.of(cores.stream().map(core -> cpus[core]).toArray());
  }

  /** What a task that is not pinned must be set to, if it would otherwise inherit less. */
  public Optional<IdSet> unpinned() {
    return daemonIsPinned ? Optional.of(IdSet.of(cpus)) : Optional.empty();
  }

  /** Confines every thread of this process to this host's system cores. */
  public void pinDaemon(Inventory inventory) throws IOException {
    IdSet wanted = cpusOf(systemCores(inventory));
    String pid = Long.toString(ProcessHandle.current().pid());
    daemonIsPinned = true;
    // A thread that begins while taskset goes through the others can be missed.
    for (int attempt = 0; attempt < PIN_ATTEMPTS; attempt++) {
      if (SystemTools.succeeds(List.of("taskset", "-a", "-p", "-c", wanted.toString(), pid))
          && everyThreadIsOn(wanted)) {
        return;
      }
    }
    throw new IOException("--pin: taskset (util-linux) could not pin us to CPUs " + wanted);
  }

  public IdSet systemCores(Inventory inventory) throws IOException {
    IdSet cores =
        inventory.hosts().stream()
            .filter(host -> isNamed(host.name()))
            .map(host -> host.traits().systemCores())
            .reduce(IdSet.EMPTY, IdSet::union);
    if (cores.isEmpty()) {
      throw new IOException(
          "--pin: this host, " + name + ", has no system-cores; set them in resource.config");
    }
    if (cores.last() >= cpus.length) {
      throw new IOException(
          "--pin: system-cores are " + cores + ", but this host has 0-" + (cpus.length - 1));
    }
    return cores;
  }

  private static boolean everyThreadIsOn(IdSet wanted) {
    try (Stream<Path> threads = Files.list(SELF.resolve("task"))) {
      for (Path thread : threads.toList()) {
        if (!allowedTo(thread).equals(wanted)) {
          return false;
        }
      }
      return true;
    } catch (IOException oneHasEnded) {
      return false;
    }
  }

  private static IdSet allowedTo(Path process) throws IOException {
    return Files.readAllLines(process.resolve("status")).stream()
        .filter(line -> line.startsWith(ALLOWED))
        .map(line -> IdSet.parse(line.substring(ALLOWED.length()).strip()))
        .findFirst()
        .orElseThrow(() -> new IOException(process + "/status has no " + ALLOWED));
  }
}
