package dev.daybook.replication;

import dev.daybook.journal.Journal;
import dev.daybook.journal.JournalExtent;
import dev.daybook.journal.Lineage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a member the backend's. Whatever can refuse that does so before the old backend is fenced.
 */
final class Takeover {
  private static final Logger LOG = LoggerFactory.getLogger(Takeover.class);

  /** How long it waits while nothing moves. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final Duration RETRY = Duration.ofMillis(50);

  private final String name;
  private final MemberFiles files;
  private final Peers peers;
  private final Copier copier;
  private final Roster roster;
  private final Lifetime lifetime;
  private long movedNanos = System.nanoTime();
  private JournalExtent reached = JournalExtent.EMPTY;
  private boolean hasSaidWhy;

  Takeover(
      String name,
      MemberFiles files,
      Peers peers,
      Copier copier,
      Roster roster,
      Lifetime lifetime) {
    this.name = name;
    this.files = files;
    this.peers = peers;
    this.copier = copier;
    this.roster = roster;
    this.lifetime = lifetime;
  }

  /**
   * Returns the position at which this member's lineage begins, once the directory has reached it.
   */
  Position run(Member.Precondition precondition) throws IOException {
    while (true) {
      Position latest = untilAnswered(peers::latest);
      if (latest.hasHistory()) {
        requireOpenToThisMember(latest);
        copier.adopt(latest);
        awaitCopy(latest);
        precondition.check(latest.notes());
      }
      Lineage next = Lineage.fresh(1 + Math.max(latest.lineage().epoch(), ownEpoch()));
      Proposal begin =
          new Proposal.Begin(
              latest.lineage(),
              next,
              name,
              latest.hasHistory() ? latest.founding() : copier.found());
      Position begun = untilAnswered(() -> peers.propose(begin));
      if (begun.lineage().equals(next)) {
        files.setRanBackendLast(true);
        awaitCopy(begun);
        awaitMajority(begun.founding());
        return begun;
      }
    }
  }

  /** Ends the group, so that no member can serve what this one is about to serve alone. */
  void dissolve(Position begun) throws IOException {
    Position after = untilAnswered(() -> peers.propose(new Proposal.Dissolve(begun.lineage())));
    if (!after.lineage().equals(begun.lineage())) {
      throw new SupersededException(after);
    }
  }

  private long ownEpoch() {
    return copier.copy().journal().map(Journal::epoch).orElse(0L);
  }

  private void requireOpenToThisMember(Position latest) throws IOException {
    if (latest.isDissolved()) {
      throw new IOException(
          "the group has ended, as %s left it to run alone; %s"
              .formatted(
                  latest.backend(),
                  latest.backend().equals(name)
                      ? "finish that here with daybook replica recover"
                      : "serve from that member's state directory"));
    }
    // A failed host that boots again must not take the cluster from its successor.
    if (files.ranBackendLast() && !latest.backend().equals(name) && isServing(latest.backend())) {
      throw new SupersededException(latest);
    }
  }

  private boolean isServing(String member) {
    try {
      return MemberReport.from(peers, peers.addressOf(member)).isBackend();
    } catch (IOException e) {
      return false;
    }
  }

  private void awaitCopy(Position wanted) throws IOException {
    while (copier.copied().lineage().epoch() < wanted.lineage().epoch()
        || !copier.copied().extent().covers(wanted.extent())) {
      pause(
          () ->
              roster.isAnsweredByAMajority()
                  ? "no member that answers has given this one the records up to "
                      + wanted.extent().lastSeq()
                  : roster.noMajority());
    }
  }

  /** What the first member brought with it is on one disk only, until others have fetched it. */
  private void awaitMajority(Position.Founding founding) throws IOException {
    List<MemberStatus> before = roster.all();
    while (!roster.isAnsweredByAMajority() || !roster.isHeldByAMajority(founding)) {
      if (!roster.all().equals(before)) {
        before = roster.all();
        movedNanos = System.nanoTime();
      }
      pause(roster::noMajority);
    }
  }

  private Position untilAnswered(Peers.Question question) throws IOException {
    while (true) {
      try {
        Position position = question.ask();
        movedNanos = System.nanoTime();
        return position;
      } catch (IOException noMajority) {
        pause(roster::noMajority);
      }
    }
  }

  private void pause(Supplier<String> cause) throws IOException {
    if (!copier.copy().extent().equals(reached)) {
      reached = copier.copy().extent();
      movedNanos = System.nanoTime();
    }
    Duration still = Duration.ofNanos(System.nanoTime() - movedNanos);
    if (still.compareTo(PATIENCE) > 0) {
      throw new IOException(
          cause.get()
              + "; start daybook replica run on the other members or, if they are lost for good, use daybook replica recover");
    }
    if (!hasSaidWhy && still.multipliedBy(6).compareTo(PATIENCE) > 0) {
      hasSaidWhy = true;
      LOG.warn("Waiting, as {}", cause.get());
    }
    lifetime.pause(RETRY);
  }
}
