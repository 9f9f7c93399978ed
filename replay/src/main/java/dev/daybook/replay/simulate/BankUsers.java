package dev.daybook.replay.simulate;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.config.PriorityConfig;
import dev.daybook.scheduler.port.UserDirectory;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The ids of the users that banks name. A history is often read on a host that does not know them,
 * so a name is then taken for one of the users whose jobs the history shows in that bank.
 */
final class BankUsers implements UserDirectory {
  private final Map<String, Long> userids = new HashMap<>();

  BankUsers(Trace trace, PriorityConfig config, Map<String, Long> knownHere) {
    Map<Long, Set<String>> charged = new TreeMap<>();
    for (Trace.Arrival arrival : trace.arrivals()) {
      if (arrival.jobspec().bank() != null) {
        charged
            .computeIfAbsent(arrival.userid(), unused -> new HashSet<>())
            .add(arrival.jobspec().bank());
      }
    }
    Map<String, Set<String>> banksByName = new TreeMap<>();
    config
        .banks()
        .forEach(
            bank ->
                bank.users()
                    .keySet()
                    .forEach(
                        user ->
                            banksByName
                                .computeIfAbsent(user, unused -> new HashSet<>())
                                .add(bank.name())));
    knownHere.forEach(
        (name, userid) -> {
          if (!charged.containsKey(userid)
              || banksByName.getOrDefault(name, Set.of()).containsAll(charged.get(userid))) {
            userids.put(name, userid);
          }
        });
    banksByName
        .keySet()
        .forEach(name -> NUMERIC.userid(name).ifPresent(userid -> userids.put(name, userid)));
    Set<Long> strangers = new TreeSet<>(charged.keySet());
    userids.values().forEach(strangers::remove);
    banksByName
        .keySet()
        .removeIf(name -> userids.containsKey(name) && charged.containsKey(userids.get(name)));
    // Users in the most banks go first, because the fewest names could be theirs.
    strangers.stream()
        .sorted(Comparator.comparing(userid -> -requireNonNull(charged.get(userid)).size()))
        .forEachOrdered(userid -> name(userid, requireNonNull(charged.get(userid)), banksByName));
  }

  private void name(long userid, Set<String> banks, Map<String, Set<String>> unusedNames) {
    unusedNames.entrySet().stream()
        .filter(
            name -> NUMERIC.userid(name.getKey()).isEmpty() && name.getValue().containsAll(banks))
        .min(Comparator.comparing(name -> name.getValue().size()))
        .map(Map.Entry::getKey)
        .ifPresent(
            name -> {
              userids.put(name, userid);
              unusedNames.remove(name);
            });
  }

  @Override
  public OptionalLong userid(String name) {
    Long userid = userids.get(name);
    return userid == null ? OptionalLong.empty() : OptionalLong.of(userid);
  }
}
