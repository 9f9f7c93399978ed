package dev.daybook.scheduler;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.depend.Dependencies;
import dev.daybook.scheduler.execution.Cleanup;
import dev.daybook.scheduler.execution.ExecutorDriver;
import dev.daybook.scheduler.execution.Housekeeper;
import dev.daybook.scheduler.execution.InstanceLifetime;
import dev.daybook.scheduler.execution.NodeFailures;
import dev.daybook.scheduler.execution.Scripts;
import dev.daybook.scheduler.execution.SimulatedExecutor;
import dev.daybook.scheduler.execution.TimeLimits;
import dev.daybook.scheduler.execution.TimeWarnings;
import dev.daybook.scheduler.port.Ports;
import dev.daybook.scheduler.preempt.Evictions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The managers that see jobs through once they have resources, and dependencies. They know of work
 * under way outside, such as a script and its timeout, so they outlast a reload.
 */
record ExecutionManagers(
    Scripts scripts,
    ExecutorDriver launcher,
    TimeLimits timeLimits,
    Evictions evictions,
    Housekeeper housekeeper,
    Dependencies dependencies,
    List<Manager> all) {

  static ExecutionManagers of(Ledger ledger, Supplier<Config> config, Ports ports) {
    Scripts scripts = new Scripts(ledger, config, ports.scripts());
    ExecutorDriver launcher = new ExecutorDriver(ledger, ports.executor(), scripts);
    TimeLimits timeLimits = new TimeLimits(ledger, config.get(), launcher);
    Evictions evictions = new Evictions(ledger, config, launcher);
    Housekeeper housekeeper = new Housekeeper(ledger, config, ports.scripts());
    Dependencies dependencies = new Dependencies(ledger);
    List<Manager> all =
        new ArrayList<>(
            List.of(
                launcher,
                new NodeFailures(ledger, config.get()),
                new InstanceLifetime(ledger, config.get()),
                timeLimits,
                new SimulatedExecutor(ledger, scripts),
                evictions,
                scripts,
                housekeeper,
                new Cleanup(ledger, scripts, housekeeper),
                dependencies));
    if (!config.get().attached()) {
      all.add(new TimeWarnings(ledger, launcher));
    }
    return new ExecutionManagers(
        scripts, launcher, timeLimits, evictions, housekeeper, dependencies, List.copyOf(all));
  }
}
