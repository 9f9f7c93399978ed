package dev.daybook.replication;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.SimpleStateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.MD5FileUtil;

/**
 * Ratis's state machine. It only moves the {@link Position}, and leaves the disk to the {@link
 * Copier}, so a member that is catching up holds up no commit.
 */
final class GroupMachine extends BaseStateMachine {
  private final SimpleStateMachineStorage storage = new SimpleStateMachineStorage();
  private final Copier copier;
  private final DirectAnswers answers;
  private final Consumer<Throwable> onFailure;
  private volatile Position position = Position.NONE;

  GroupMachine(Copier copier, DirectAnswers answers, Consumer<Throwable> onFailure) {
    this.copier = copier;
    this.answers = answers;
    this.onFailure = onFailure;
  }

  @Override
  public void initialize(RaftServer server, RaftGroupId group, RaftStorage raftStorage)
      throws IOException {
    super.initialize(server, group, raftStorage);
    storage.init(raftStorage);
    reinitialize();
  }

  /** Called again when the leader has sent its snapshot. */
  @Override
  public void reinitialize() throws IOException {
    SingleFileSnapshotInfo snapshot = storage.loadLatestSnapshot();
    if (snapshot != null) {
      // Ratis does not sync a snapshot that it has received.
      MemberFiles.sync(snapshot.getFile().getPath());
      position = read(snapshot.getFile().getPath());
      setLastAppliedTermIndex(snapshot.getTermIndex());
      copier.add(Step.to(snapshot.getTermIndex(), position));
    }
  }

  static Position read(Path snapshot) throws IOException {
    return Position.readFrom(Wire.open(ByteString.copyFrom(Files.readAllBytes(snapshot))));
  }

  /** Ratis asks only before a reload, on the thread that applies entries, so none is under way. */
  @Override
  public LifeCycle.State getLifeCycleState() {
    return LifeCycle.State.PAUSED;
  }

  @Override
  public StateMachineStorage getStateMachineStorage() {
    return storage;
  }

  /** The reply is the position afterwards, from which the sender can tell whether it counted. */
  @Override
  public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    LogEntryProto entry = transaction.getLogEntry();
    ByteString data = entry.getStateMachineLogEntry().getLogData();
    try {
      Proposal proposal = Proposal.decode(data);
      Optional<Position> next = position.after(proposal);
      if (next.isPresent()) {
        copier.add(
            proposal instanceof Proposal.Batch batch
                ? new Step(
                    TermIndex.valueOf(entry), position.extent(), batch, next.get(), data.size())
                : Step.to(TermIndex.valueOf(entry), next.get()));
        position = next.get();
      }
    } catch (IOException e) {
      onFailure.accept(e);
      throw new UncheckedIOException(e);
    }
    updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
    return reply(position::writeTo);
  }

  /** Ratis has made sure that the position is the group's latest. */
  @Override
  public CompletableFuture<Message> query(Message request) {
    return reply(position::writeTo);
  }

  @Override
  public CompletableFuture<Message> queryStale(Message request, long minIndex) {
    return reply(out -> answers.answer(Wire.open(request.getContent()), out));
  }

  private static CompletableFuture<Message> reply(Wire.Writing content) {
    try {
      return CompletableFuture.completedFuture(Message.valueOf(Wire.encode(content)));
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Ratis then trims its log up to the entry that is returned. */
  @Override
  public long takeSnapshot() throws IOException {
    SnapshotInfo latest = storage.getLatestSnapshot();
    Checkpoints.Checkpoint point = copier.takeCheckpoint().orElse(null);
    if (point == null
        || (latest != null && latest.getIndex() >= point.entry().getIndex())
        || point.entry().compareTo(getLastAppliedTermIndex()) > 0) {
      return RaftLog.INVALID_LOG_INDEX;
    }
    File file = storage.getSnapshotFile(point.entry().getTerm(), point.entry().getIndex());
    MemberFiles.write(file.toPath(), Wire.encode(point.position()::writeTo).toByteArray());
    storage.updateLatestSnapshot(
        new SingleFileSnapshotInfo(
            new FileInfo(file.toPath(), MD5FileUtil.computeAndSaveMd5ForFile(file)),
            point.entry()));
    return point.entry().getIndex();
  }

  @Override
  public void notifyLogFailed(Throwable cause, LogEntryProto failedEntry) {
    onFailure.accept(
        new IOException("cannot write the replication log: " + cause.getMessage(), cause));
  }
}
