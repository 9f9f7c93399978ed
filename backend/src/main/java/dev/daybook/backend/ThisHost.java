package dev.daybook.backend;

import com.sun.management.OperatingSystemMXBean;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.IdSet;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The machine and the user that the daemon runs as. */
final class ThisHost {
  private ThisHost() {}

  /** The name is read from the kernel: asking the resolver could make a connection. */
  static Inventory.Host describe() throws IOException {
    String name = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    IdSet cores = IdSet.range(0, Runtime.getRuntime().availableProcessors() - 1);
    long memoryBytes =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return new Inventory.Host(
        0,
        name,
        new Inventory.Traits(cores, IdSet.EMPTY, IdSet.EMPTY, memoryBytes, "", List.of(), false));
  }

  /** From the kernel too, since a user need not be in the password file. */
  static long userid() throws IOException {
    return Integer.toUnsignedLong((Integer) Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
  }
}
