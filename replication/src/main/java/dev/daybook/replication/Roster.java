package dev.daybook.replication;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Which members answer, and how far each has copied. Each is asked on a thread of its own. */
final class Roster {
  private static final Duration ASK_EVERY = Duration.ofMillis(250);

  private final MemberDirectory directory;
  private final Copier copier;
  private final Map<String, MemberReport> lastReports = new ConcurrentHashMap<>();
  private final Map<String, Boolean> answering = new ConcurrentHashMap<>();

  Roster(MemberDirectory directory, Peers peers, Copier copier, Lifetime lifetime) {
    this.directory = directory;
    this.copier = copier;
    for (String name : peers.otherNames()) {
      lifetime.repeat("replication-roster", ASK_EVERY, () -> ask(peers, name));
    }
  }

  private void ask(Peers peers, String name) {
    try {
      lastReports.put(name, MemberReport.from(peers, peers.addressOf(name)));
      answering.put(name, true);
    } catch (IOException e) {
      answering.put(name, false);
    }
  }

  List<MemberStatus> all() {
    return directory.members().stream().map(member -> statusOf(member.name())).toList();
  }

  private MemberStatus statusOf(String name) {
    if (name.equals(directory.name())) {
      return new MemberStatus(name, true, copier.durableSeq());
    }
    MemberReport report = lastReports.get(name);
    return new MemberStatus(
        name, answering.getOrDefault(name, false), report == null ? 0 : report.held().lastSeq());
  }

  boolean isAnsweredByAMajority() {
    return all().stream().filter(MemberStatus::isReachable).count() >= directory.majority();
  }

  boolean isHeldByAMajority(Position.Founding founding) {
    long others =
        lastReports.values().stream()
            .filter(
                report ->
                    report.historyId() == founding.id()
                        && report.held().covers(founding.inherited()))
            .count();
    return others + 1 >= directory.majority();
  }

  /** The cause, for a message. */
  String noMajority() {
    List<String> silent =
        all().stream().filter(member -> !member.isReachable()).map(MemberStatus::name).toList();
    return isAnsweredByAMajority()
        ? "no majority of the journal's members confirms its writes"
        : "no majority of the journal's members answers (%s cannot be reached)"
            .formatted(String.join(" and ", silent));
  }
}
