package dev.daybook.scheduler.rules;

import dev.daybook.scheduler.config.Bank;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Quota;
import dev.daybook.scheduler.port.UserDirectory;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;

/** Finds the quotas that a job is under. */
final class QuotaHolders {
  private final Config config;
  private final Map<String, Bank> banks = new HashMap<>();

  /** By bank and user id, the quotas that differ from that bank's for each user. */
  private final Map<Map.Entry<String, Long>, Quota> personal = new HashMap<>();

  private final boolean hasAny;

  QuotaHolders(Config config) {
    this.config = config;
    for (Bank bank : config.priority().banks()) {
      banks.put(bank.name(), bank);
      bank.users()
          .forEach(
              (name, member) -> {
                if (!member.quota().equals(bank.perUser())) {
                  (member.userid() != null
                          ? OptionalLong.of(member.userid())
                          : UserDirectory.NUMERIC.userid(name))
                      .ifPresent(
                          userid -> personal.put(Map.entry(bank.name(), userid), member.quota()));
                }
              });
    }
    hasAny =
        !personal.isEmpty()
            || banks.values().stream()
                .anyMatch(bank -> bank.quota().limitsAnything() || bank.perUser().limitsAnything())
            || config.queues().values().stream()
                .anyMatch(queue -> queue.limits().perUser().limitsAnything());
  }

  List<QuotaHolder> of(Job job) {
    return of(job.userid(), job.jobspec());
  }

  List<QuotaHolder> of(long userid, Jobspec jobspec) {
    if (!hasAny) {
      return List.of();
    }
    String queue = Objects.requireNonNullElse(jobspec.queue(), "");
    List<QuotaHolder> holders = new ArrayList<>();
    holders.add(
        new QuotaHolder(
            QuotaHolder.Scope.QUEUE, queue, userid, config.queue(queue).limits().perUser()));
    for (Bank bank = banks.get(jobspec.bank()); bank != null; bank = banks.get(bank.parent())) {
      Quota own = personal.getOrDefault(Map.entry(bank.name(), userid), bank.perUser());
      holders.add(new QuotaHolder(QuotaHolder.Scope.BANK, bank.name(), userid, own));
      holders.add(new QuotaHolder(QuotaHolder.Scope.BANK, bank.name(), null, bank.quota()));
    }
    holders.removeIf(holder -> !holder.quota().limitsAnything());
    return holders;
  }
}
