package dev.daybook.scheduler;

import dev.daybook.scheduler.command.Admission;
import dev.daybook.scheduler.command.CommandContext;
import dev.daybook.scheduler.command.MemoryAllowances;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.dispatch.Dispatcher;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.plan.Forecast;
import dev.daybook.scheduler.port.Ports;
import dev.daybook.scheduler.preempt.Suspensions;
import dev.daybook.scheduler.priority.Multifactor;
import dev.daybook.scheduler.priority.Prioritizer;
import dev.daybook.scheduler.priority.Recalculation;
import dev.daybook.scheduler.priority.ShareTree;
import dev.daybook.scheduler.purge.AgeCutoffs;
import dev.daybook.scheduler.purge.Purger;
import dev.daybook.scheduler.rules.AdmissionQuotas;
import dev.daybook.scheduler.schedule.AllocBypass;
import dev.daybook.scheduler.schedule.Allocator;
import dev.daybook.scheduler.schedule.DebugEvents;
import dev.daybook.scheduler.schedule.Unsatisfiable;
import java.util.ArrayList;
import java.util.List;

/**
 * The managers that decide which job gets what. All that they know comes from the state and one
 * configuration, so a reload makes them anew.
 */
record PolicyManagers(CommandContext context, Allocator allocator, List<Manager> all) {

  static PolicyManagers of(
      Ledger ledger,
      Config config,
      ShareTree shares,
      Ports ports,
      ExecutionManagers execution,
      AgeCutoffs ages,
      MemoryAllowances allowances) {
    Feasibility feasibility = new Feasibility(ledger.state(), config);
    Purger purger = new Purger(ledger, config.purge(), ages, execution.dependencies());
    Multifactor multifactor = new Multifactor(ledger, config, shares);
    Prioritizer prioritizer =
        new Prioritizer(ledger, config.priority().type(), multifactor, ports.priorities());
    Forecast forecast = new Forecast(ledger, config);
    Suspensions suspensions = new Suspensions(ledger, forecast);
    Dispatcher dispatcher =
        new Dispatcher(
            ledger, config, ports.hook(), forecast, execution.evictions(), execution.scripts());
    Allocator allocator =
        new Allocator(ledger, config, feasibility, forecast, suspensions, dispatcher);

    AdmissionQuotas quotas = new AdmissionQuotas(config);
    List<Manager> all =
        new ArrayList<>(
            List.of(
                feasibility,
                quotas,
                purger,
                prioritizer,
                new Recalculation(ledger, config.priority(), multifactor, prioritizer)));
    if (config.attached()) {
      all.add(new DebugEvents(ledger));
    }
    all.addAll(
        List.of(
            new Unsatisfiable(ledger, config, feasibility),
            new AllocBypass(ledger, execution.scripts()),
            forecast,
            suspensions,
            dispatcher,
            allocator));

    CommandContext context =
        new CommandContext(
            ledger,
            config,
            new Admission(ledger, config, feasibility, shares, quotas),
            allowances,
            prioritizer,
            execution.launcher(),
            execution.timeLimits(),
            purger,
            ages,
            multifactor,
            dispatcher,
            execution.evictions(),
            execution.scripts(),
            execution.housekeeper());
    return new PolicyManagers(context, allocator, List.copyOf(all));
  }
}
