package dev.daybook.backend.monitor.metrics;

import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.StateView;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * What each bank's jobs compute on, and have computed. It follows events, so a scrape visits no
 * job.
 */
final class BankMetrics {
  /** Where no banks are configured, users may name any. Those after so many count as one. */
  private static final int MAX_BANKS = 200;

  private static final String OTHER = "other";

  /** Written on the state's thread, and read by a scrape. */
  private static final class Account {
    volatile long cores;
    volatile long gpus;
    volatile double coreSeconds;
    volatile double gpuSeconds;
    private Timestamp asOf = Timestamp.EPOCH;

    synchronized void change(Timestamp now, long moreCores, long moreGpus) {
      double seconds = Math.max(0, Fsd.seconds(asOf.until(now)));
      coreSeconds += seconds * (double) cores;
      gpuSeconds += seconds * (double) gpus;
      cores += moreCores;
      gpus += moreGpus;
      asOf = Timestamp.max(asOf, now);
    }
  }

  private final Meters meters;
  private final Map<String, Account> accounts = new HashMap<>();

  BankMetrics(Meters meters, StateView state) {
    this.meters = meters;
    accountOf("");
    // A configured bank's series is there before its first job, and is never crowded out by a name
    // that a user gave.
    Json.parse(state.configuration().json())
        .at("/priority/banks")
        .fieldNames()
        .forEachRemaining(this::accountOf);
    state.holders().filter(Job::isComputing).forEach(job -> count(state.time(), job, +1));
  }

  void onJob(Timestamp now, Job before, Job after) {
    if (before.isComputing() != after.isComputing()) {
      count(now, after, after.isComputing() ? +1 : -1);
    }
  }

  /** Adds what running jobs have computed since their last event. */
  void advanceTo(Timestamp now) {
    accounts.values().forEach(account -> account.change(now, 0, 0));
  }

  private void count(Timestamp now, Job job, long sign) {
    ResourceSet granted = job.grantedResources();
    accountOf(Objects.requireNonNullElse(job.jobspec().bank(), ""))
        .change(now, sign * granted.coreCount(), sign * granted.gpuCount());
  }

  private Account accountOf(String bank) {
    return accounts.computeIfAbsent(
        accounts.containsKey(bank) || accounts.size() < MAX_BANKS ? bank : OTHER, this::register);
  }

  private Account register(String bank) {
    Account account = new Account();
    Gauge.builder("bank.cores", account, each -> (double) each.cores)
        .description("Cores that its jobs compute on")
        .tag("bank", bank)
        .register(meters.registry());
    FunctionCounter.builder("bank.core.seconds", account, each -> each.coreSeconds)
        .description("Core time charged")
        .tag("bank", bank)
        .register(meters.registry());
    FunctionCounter.builder("bank.gpu.seconds", account, each -> each.gpuSeconds)
        .description("GPU time charged")
        .tag("bank", bank)
        .register(meters.registry());
    return account;
  }
}
