package dev.daybook.replication;

import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.CommitInfoProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupInfoReply;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.SnapshotManagementRequest;
import org.apache.ratis.protocol.exceptions.GroupMismatchException;
import org.apache.ratis.rpc.CallId;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.util.ProtoUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets this member into Ratis's group, and keeps it there. For one thread.
 *
 * <p>A member with an empty disk may have voted before, and acknowledged entries. If it simply took
 * its old place, it could help to elect a leader that lacks them. So it first has the others remove
 * it, and is then added as a newcomer, which Ratis brings up to date before it counts.
 */
final class Membership {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

  private final MemberDirectory directory;
  private final RaftServer server;
  private final Peers peers;
  private final Copier copier;
  private final RaftPeer self;
  private final RaftGroupId groupId;
  private final ClientId clientId = ClientId.randomId();

  Membership(MemberDirectory directory, RaftServer server, Peers peers, Copier copier) {
    this.directory = directory;
    this.server = server;
    this.peers = peers;
    this.copier = copier;
    this.self = directory.self().peer();
    this.groupId = directory.keys().groupId();
  }

  /** Ratis's side of this member, unless it has none yet. Any thread. */
  Optional<RaftServer.Division> division() {
    try {
      return Optional.of(server.getDivision(groupId));
    } catch (IOException none) {
      return Optional.empty();
    }
  }

  /** Any thread. */
  @Nullable RaftPeerId leader() {
    return division()
        .map(RaftServer.Division::getInfo)
        .filter(DivisionInfo::isAlive)
        .map(DivisionInfo::getLeaderId)
        .orElse(null);
  }

  /** Does what can be done now. It throws only if the member cannot go on. */
  void look() throws IOException {
    RaftServer.Division division = division().orElse(null);
    if (division != null
        && leader() != null
        && includes(division.getRaftConf().getCurrentPeers(), self)) {
      peers.learn(division.getRaftConf().getCurrentPeers());
    } else if ((division == null || division.getRaftConf().getCurrentPeers().isEmpty())
        && isGroupNew()) {
      beginLog(directory.group());
    } else {
      Optional<Current> current = askGroup();
      if (current.isPresent()) {
        join(current.get(), division);
      } else if (division != null && !division.getInfo().isAlive()) {
        throw stopped();
      }
    }
  }

  /** A majority has never had an entry, and no member that answers has. */
  private boolean isGroupNew() {
    int blank = 1;
    for (String name : peers.otherNames()) {
      try {
        if (hasEntries(peers.addressOf(name))) {
          return false;
        }
        blank++;
      } catch (IOException e) {
        LOG.debug("{} does not answer", name, e);
      }
    }
    return blank >= directory.majority();
  }

  /** The first entry only names the members. */
  private boolean hasEntries(RaftPeer peer) throws IOException {
    try {
      MemberReport.from(peers, peer);
    } catch (GroupMismatchException hasNoLog) {
      return false;
    } catch (IOException e) {
      LOG.debug("{} has no report, but may have a log", peer, e);
    }
    return infoOf(peer).getLogInfoProto().getLastEntry().getIndex() > 0;
  }

  private GroupInfoReply infoOf(RaftPeer peer) throws IOException {
    return peers.to(peer, client -> client.getGroupManagementApi(peer.getId()).info(groupId));
  }

  /** The group as it is now. */
  private record Current(Position position, List<RaftPeer> members, RaftPeer leader) {}

  private Optional<Current> askGroup() {
    for (String name : peers.otherNames()) {
      try {
        RaftPeer peer = peers.addressOf(name);
        Position position =
            Position.readFrom(
                Peers.contentOf(peers.to(peer, client -> client.io().sendReadOnly(Message.EMPTY))));
        // Having answered that, it knows every change of members that was committed.
        GroupInfoReply info = infoOf(peer);
        List<RaftPeer> members = List.copyOf(info.getGroup().getPeers());
        peers.learn(members);
        if (info.getRoleInfoProto().hasLeaderInfo()) {
          return Optional.of(new Current(position, members, peer));
        }
      } catch (IOException e) {
        LOG.debug("{} cannot speak for the group", name, e);
      }
    }
    return Optional.empty();
  }

  private void join(Current group, RaftServer.@Nullable Division division) throws IOException {
    boolean isAlive = division != null && division.getInfo().isAlive();
    if (division != null && includes(group.members(), self)) {
      if (!isAlive) {
        throw stopped();
      }
      return;
    }
    if (group.position().hasHistory()) {
      copier.adopt(group.position());
    }
    RaftPeer predecessor = peers.addressOf(directory.name());
    if (!predecessor.equals(self)
        && includes(group.members(), predecessor)
        && answers(predecessor)) {
      throw new IOException(
          "the member %s is running at %s; stop that one first, or leave this one off"
              .formatted(directory.name(), predecessor.getAddress()));
    }
    List<RaftPeer> others =
        group.members().stream()
            .filter(peer -> !MemberAddress.nameOf(peer).equals(directory.name()))
            .toList();
    if (!change(group.leader(), group.members(), others)) {
      return;
    }
    if (!isAlive) {
      LOG.info("Joining the group as a newcomer");
      beginLog(RaftGroup.valueOf(groupId));
    }
    change(group.leader(), others, Stream.concat(others.stream(), Stream.of(self)).toList());
  }

  private boolean answers(RaftPeer peer) {
    try {
      infoOf(peer);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Returns whether the change is known to have been committed. */
  private boolean change(RaftPeer leader, List<RaftPeer> from, List<RaftPeer> to) {
    SetConfigurationRequest.Arguments arguments =
        SetConfigurationRequest.Arguments.newBuilder()
            .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
            .setServersInCurrentConf(from)
            .setServersInNewConf(to)
            .build();
    try {
      return peers.to(leader, client -> client.admin().setConfiguration(arguments)).isSuccess();
    } catch (IOException e) {
      LOG.debug("The members were not changed", e);
      return false;
    }
  }

  /** Replaces any log that there is, which counts for nothing in the group. */
  private void beginLog(RaftGroup group) throws IOException {
    if (division().isPresent()) {
      server.groupManagement(
          GroupManagementRequest.newRemove(
              clientId, self.getId(), CallId.getAndIncrement(), groupId, true, false));
    }
    Peers.succeeded(
        server.groupManagement(
            GroupManagementRequest.newAdd(
                clientId, self.getId(), CallId.getAndIncrement(), group, false)));
  }

  private static boolean includes(Collection<RaftPeer> members, RaftPeer peer) {
    return members.stream().anyMatch(member -> member.getId().equals(peer.getId()));
  }

  private static IOException stopped() {
    return new IOException("Ratis has stopped this member; start it again");
  }

  /** Has Ratis trim its log, if the state directory now holds enough for that. */
  void trimLog() {
    try {
      if (copier.hasCheckpoint()) {
        server.snapshotManagement(
            SnapshotManagementRequest.newCreate(
                clientId, self.getId(), groupId, CallId.getAndIncrement(), 3000));
      }
    } catch (IOException e) {
      LOG.debug("The replication log was not trimmed", e);
    }
  }

  /**
   * Asks to be Ratis's leader. That spares the backend a hop, and an election if a replica dies.
   */
  void lead(StuckFollowers stuck) {
    RaftPeerId leader = leader();
    try {
      if (leader != null && !leader.equals(self.getId())) {
        transfer(leader, self.getId());
      } else if (leader != null) {
        stepDownIfAnyIsStuck(stuck);
      }
    } catch (IOException e) {
      LOG.debug("{} stays the leader", leader, e);
    }
  }

  private void stepDownIfAnyIsStuck(StuckFollowers stuck) throws IOException {
    Map<String, Long> indexes = new HashMap<>();
    for (CommitInfoProto info : server.getDivision(groupId).getCommitInfos()) {
      indexes.put(
          MemberAddress.nameOf(ProtoUtils.toRaftPeer(info.getServer())), info.getCommitIndex());
    }
    Optional<String> name = stuck.find(indexes.getOrDefault(directory.name(), 0L), indexes);
    if (name.isPresent()) {
      LOG.warn(
          "The member {} answers but copies nothing, so the group elects a leader anew",
          name.get());
      transfer(self.getId(), null);
    }
  }

  /** With no successor named, the leader only steps down. */
  private void transfer(RaftPeerId leader, @Nullable RaftPeerId successor) throws IOException {
    peers.toLeader(client -> client.admin().transferLeadership(successor, leader, 2000));
  }
}
