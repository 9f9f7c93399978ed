package dev.daybook.replication;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Finds a member that answers, and that the leader has stopped sending to all the same. Ratis's
 * sender to a member can get stuck, and only a new leader makes another. For one thread.
 */
final class StuckFollowers {
  private static final Duration FIRST_PATIENCE = Duration.ofSeconds(5);

  /** The patience doubles each time, since a new leader does not help a member whose disk hangs. */
  private record Standstill(long commitIndex, long sinceNanos, Duration patience) {}

  private final Roster roster;
  private final Map<String, Standstill> standstills = new HashMap<>();

  StuckFollowers(Roster roster) {
    this.roster = roster;
  }

  /**
   * Takes how far the leader and each member have committed. It names each member only now and
   * then.
   */
  Optional<String> find(long leadersIndex, Map<String, Long> indexes) {
    long now = System.nanoTime();
    for (MemberStatus member : roster.all()) {
      long index = indexes.getOrDefault(member.name(), leadersIndex);
      Standstill last = standstills.get(member.name());
      if (!member.isReachable() || index >= leadersIndex) {
        standstills.remove(member.name());
      } else if (last == null || last.commitIndex != index) {
        standstills.put(member.name(), new Standstill(index, now, FIRST_PATIENCE));
      } else if (now - last.sinceNanos > last.patience.toNanos()) {
        standstills.put(member.name(), new Standstill(index, now, last.patience.multipliedBy(2)));
        return Optional.of(member.name());
      }
    }
    return Optional.empty();
  }
}
