package dev.daybook.replication;

import dev.daybook.journal.JournalCopy;
import dev.daybook.journal.JournalSource;
import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.bridge.SLF4JBridgeHandler;

/**
 * One member of a group, on its state directory. It keeps a copy of the journal there until it is
 * closed, and may {@link #takeOver} as the backend.
 */
public final class Member implements AutoCloseable {
  private static final Duration LOOK_EVERY = Duration.ofMillis(250);

  /**
   * Looks at what the last backend said of itself, with its records here. Throw to leave it alone.
   */
  public interface Precondition {
    void check(BackendNotes notes) throws IOException;
  }

  /**
   * Work on a directory that has reached a record, durably. Records go on being appended meanwhile.
   */
  public interface Upkeep {
    void run(JournalCopy copy, long seq, BackendNotes notes) throws IOException;
  }

  private final MemberDirectory directory;
  private final MemberFiles files;
  private final Lifetime lifetime = new Lifetime();
  private final Peers peers;
  private final Copier copier;
  private final JournalSource source;
  private @Nullable RaftServer server;

  /** Null unless this member is the backend, which asks to lead. */
  private volatile @Nullable StuckFollowers followers;

  static {
    // gRPC would otherwise write to stderr around SLF4J.
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    // Ratis would end the process itself, as when its port is taken.
    ExitUtils.disableSystemExit();
  }

  private Member(MemberDirectory directory, StateDirectory dir) throws IOException {
    this.directory = directory;
    files = new MemberFiles(dir);
    peers = new Peers(directory);
    source = new JournalSource(dir);
    copier = new Copier(directory.name(), files, peers, lifetime);
  }

  /** Returns once it listens. It joins the group as soon as enough of the others do. */
  public static Member startReplica(MemberDirectory directory, StateDirectory dir)
      throws IOException {
    return start(directory, dir, false);
  }

  /** The same, for one that is to {@link #takeOver} or {@link #leave}. It may bring a history. */
  public static Member startCandidate(MemberDirectory directory, StateDirectory dir)
      throws IOException {
    return start(directory, dir, true);
  }

  private static Member start(MemberDirectory directory, StateDirectory dir, boolean isCandidate)
      throws IOException {
    Member member = new Member(directory, dir);
    try {
      if (!isCandidate) {
        member.becomeReplica();
      }
      member.listen();
      return member;
    } catch (IOException | RuntimeException e) {
      member.close();
      throw e;
    }
  }

  private void becomeReplica() throws IOException {
    if (!files.isOfAGroup() && copier.copy().extent().lastSeq() > 0) {
      throw new IOException(
          files.dir().root()
              + " holds a history of its own; make it a new group's first with daybook serve --member, or give this replica an empty state directory");
    }
    files.setRanBackendLast(false);
  }

  private void listen() throws IOException {
    files.prepare(directory.keys().groupId());
    DirectAnswers answers = new DirectAnswers(source, copier);
    RaftServer started;
    try {
      started =
          RaftServer.newBuilder()
              .setServerId(directory.self().peer().getId())
              .setProperties(RaftSettings.forServer(directory.self(), files.log()))
              .setParameters(directory.keys().parameters())
              .setStateMachineRegistry(group -> new GroupMachine(copier, answers, lifetime::fail))
              .setOption(RaftStorage.StartupOption.RECOVER)
              .build();
      server = started;
      started.start();
    } catch (IOException | RuntimeException e) {
      Throwable cause = e;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      throw new IOException(
          "cannot start the member %s: %s"
              .formatted(
                  directory.self(),
                  Objects.requireNonNullElse(cause.getMessage(), "its host is not known")),
          e);
    }
    Membership membership = new Membership(directory, started, peers, copier);
    peers.findLeaderWith(membership::leader);
    lifetime.repeat(
        "replication-membership",
        LOOK_EVERY,
        () -> {
          membership.look();
          membership.trimLog();
          Optional.ofNullable(followers).ifPresent(membership::lead);
        });
  }

  public MemberAddress address() {
    return directory.self();
  }

  /** Completes when it is closed, and fails if it has had to halt. */
  public CompletableFuture<?> ended() {
    return lifetime.ended();
  }

  /**
   * Fences the old backend, and returns once the state directory has all that it ever committed.
   *
   * @param mode see {@link BackendNotes}
   */
  public Tenure takeOver(String mode, Precondition precondition, Tenure.Listener listener)
      throws IOException {
    Roster roster = new Roster(directory, peers, copier, lifetime);
    Position begun =
        new Takeover(directory.name(), files, peers, copier, roster, lifetime).run(precondition);
    Tenure tenure = new Tenure(begun, mode, copier, peers, roster, lifetime, listener);
    tenure.start();
    followers = new StuckFollowers(roster);
    return tenure;
  }

  /** Takes over, ends the group, and leaves an ordinary state directory. */
  public void leave(Precondition precondition) throws IOException {
    Roster roster = new Roster(directory, peers, copier, lifetime);
    Takeover takeover = new Takeover(directory.name(), files, peers, copier, roster, lifetime);
    Position begun = takeover.run(precondition);
    copier.copy().continueAs(begun.lineage());
    takeover.dissolve(begun);
    close();
    files.remove();
  }

  /** Runs upkeep, unless the directory is catching up or has no durable position yet. */
  public void tend(Upkeep upkeep) throws IOException {
    Position position = copier.copied();
    long seq = position.extent().lastSeq();
    while (copier.durableSeq() < seq) {
      lifetime.pause(Duration.ofMillis(10));
    }
    if (seq > 0 && copier.rearranging().tryLock()) {
      try {
        upkeep.run(copier.copy(), seq, position.notes());
      } finally {
        copier.rearranging().unlock();
      }
    }
  }

  @Override
  public synchronized void close() throws IOException {
    lifetime.end();
    try (copier;
        source;
        peers) {
      if (server != null) {
        server.close();
      }
    }
  }
}
