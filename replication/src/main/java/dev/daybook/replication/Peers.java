package dev.daybook.replication;

import static java.util.Objects.requireNonNull;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.exceptions.StateMachineException;
import org.apache.ratis.retry.RetryPolicies;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Calls to the group, and to single members. Each blocks for a few seconds at most. Any thread. */
final class Peers implements AutoCloseable {
  interface Request<T> {
    T send(RaftClient client) throws IOException;
  }

  /** A call of {@link #propose} or {@link #latest}, to be tried until a majority answers. */
  interface Question {
    Position ask() throws IOException;
  }

  private final MemberDirectory directory;
  private final Map<RaftPeer, RaftClient> clients = new ConcurrentHashMap<>();

  /** By name. A member that has been replaced is at another address than the file says. */
  private final Map<String, RaftPeer> addresses = new ConcurrentHashMap<>();

  private volatile Supplier<@Nullable RaftPeerId> leader = () -> null;
  private volatile boolean closed;

  Peers(MemberDirectory directory) {
    this.directory = directory;
    learn(directory.group().getPeers());
  }

  void learn(Collection<RaftPeer> group) {
    group.forEach(peer -> addresses.put(MemberAddress.nameOf(peer), peer));
  }

  void findLeaderWith(Supplier<@Nullable RaftPeerId> source) {
    leader = source;
  }

  RaftPeer addressOf(String name) {
    return requireNonNull(addresses.get(name));
  }

  List<String> otherNames() {
    return directory.members().stream()
        .map(MemberAddress::name)
        .filter(name -> !name.equals(directory.name()))
        .toList();
  }

  /** Commits a proposal, and returns the position after it. */
  Position propose(Proposal proposal) throws IOException {
    Message message = Message.valueOf(Wire.encode(proposal::writeTo));
    return Position.readFrom(contentOf(toLeader(client -> client.io().send(message))));
  }

  /** A position that a majority has confirmed, since this call began, to be the latest. */
  Position latest() throws IOException {
    return Position.readFrom(
        contentOf(toLeader(client -> client.io().sendReadOnly(Message.EMPTY))));
  }

  /**
   * Asks one member, which answers with {@link DirectAnswers} whether or not there is a majority.
   */
  DataInputStream ask(RaftPeer peer, Wire.Writing question) throws IOException {
    Message message = Message.valueOf(Wire.encode(question));
    // A member that has just started knows of no commit, and must answer all the same.
    long anyCommit = RaftLog.INVALID_LOG_INDEX;
    return contentOf(
        to(peer, client -> client.io().sendStaleRead(message, anyCommit, peer.getId())));
  }

  static DataInputStream contentOf(RaftClientReply reply) throws IOException {
    return Wire.open(succeeded(reply).getMessage().getContent());
  }

  static <T extends RaftClientReply> T succeeded(T reply) throws IOException {
    if (!reply.isSuccess()) {
      throw new IOException(String.valueOf(reply.getException()));
    }
    return reply;
  }

  /** Where no leader is known, each call tries some member. */
  <T> T toLeader(Request<T> request) throws IOException {
    List<RaftPeer> all = List.copyOf(addresses.values());
    RaftPeerId known = leader.get();
    return to(
        all.stream()
            .filter(peer -> peer.getId().equals(known))
            .findAny()
            .orElseGet(() -> all.get(ThreadLocalRandom.current().nextInt(all.size()))),
        request);
  }

  <T> T to(RaftPeer peer, Request<T> request) throws IOException {
    if (closed) {
      throw new InterruptedIOException("the member is stopping");
    }
    RaftClient client = clients.computeIfAbsent(peer, this::connect);
    try {
      return request.send(client);
    } catch (IOException | RuntimeException e) {
      // A connection that has failed would wait ever longer before it tried again.
      if (!(e instanceof StateMachineException) && clients.remove(peer, client)) {
        closeInBackground(client);
      }
      throw e instanceof IOException failure ? failure : new IOException(e);
    }
  }

  private RaftClient connect(RaftPeer peer) {
    return RaftClient.newBuilder()
        .setRaftGroup(RaftGroup.valueOf(directory.keys().groupId(), peer))
        .setLeaderId(peer.getId())
        .setProperties(RaftSettings.forClient())
        .setParameters(directory.keys().parameters())
        .setRetryPolicy(RetryPolicies.noRetry())
        .build();
  }

  /** Closing waits for calls that are under way. */
  private static void closeInBackground(RaftClient client) {
    Threads.start("replication-close", () -> IOUtils.cleanup(null, client));
  }

  @Override
  public void close() {
    closed = true;
    clients.values().forEach(Peers::closeInBackground);
  }
}
