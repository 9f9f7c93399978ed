package dev.daybook.replication;

import dev.daybook.journal.Journal;
import dev.daybook.journal.JournalCopy;
import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.statemachine.impl.SimpleStateMachineStorage;
import org.jspecify.annotations.Nullable;

/** Turns the state directory of a stopped member into an ordinary one, with no other's help. */
public final class Survivor {
  private Survivor() {}

  /**
   * Copies in every entry of Ratis's log, since this member may hold some that were acknowledged
   * without having heard so.
   *
   * @param safeguard runs while the directory is still a member's, and so cannot be served
   */
  public static void recover(StateDirectory dir, Member.Precondition safeguard) throws IOException {
    MemberFiles files = new MemberFiles(dir);
    if (!files.isOfAGroup()) {
      throw new IOException(dir.root() + " holds no copy of a group's journal");
    }
    Outcome outcome = new Outcome();
    Position position = Position.NONE;
    try (JournalCopy copy = JournalCopy.open(dir, outcome)) {
      files.markRecordsFromElsewhere();
      for (Path group : files.groupLogs()) {
        position = replay(group, files.historyId().orElseThrow(), copy);
      }
    }
    if (outcome.failure != null) {
      throw outcome.failure;
    }
    safeguard.check(position.notes());
    files.remove();
  }

  private static Position replay(Path group, long historyId, JournalCopy copy) throws IOException {
    Optional<Path> snapshot =
        filesOf(group.resolve("sm")).stream()
            .filter(
                file ->
                    SimpleStateMachineStorage.SNAPSHOT_REGEX
                        .matcher(file.getFileName().toString())
                        .matches())
            .max(Comparator.comparingLong(Survivor::indexOf));
    Position position = snapshot.isPresent() ? GroupMachine.read(snapshot.get()) : Position.NONE;
    long snapshotIndex = snapshot.map(Survivor::indexOf).orElse(-1L);
    for (LogEntryProto entry : entriesOf(group)) {
      if (entry.getIndex() > snapshotIndex && entry.hasStateMachineLogEntry()) {
        Proposal proposal = Proposal.decode(entry.getStateMachineLogEntry().getLogData());
        Optional<Position> next = position.after(proposal);
        if (next.isPresent()
            && proposal instanceof Proposal.Batch batch
            && position.founding().id() == historyId
            && copy.extent().covers(position.extent())) {
          batch.copyTo(copy, position.extent().lastSeq());
        }
        position = next.orElse(position);
      }
    }
    return position;
  }

  private static long indexOf(Path snapshot) {
    return SimpleStateMachineStorage.getTermIndexFromSnapshotFile(snapshot.toFile()).getIndex();
  }

  private static List<LogEntryProto> entriesOf(Path group) throws IOException {
    List<LogEntryProto> entries = new ArrayList<>();
    for (Path file : filesOf(group.resolve("current"))) {
      LogSegmentPath segment = LogSegmentPath.matchLogSegment(file);
      if (segment != null) {
        LogSegment.readSegmentFile(
            file.toFile(),
            segment.getStartEnd(),
            RaftSettings.MAX_ENTRY,
            RaftServerConfigKeys.Log.CorruptionPolicy.WARN_AND_RETURN,
            null,
            entries::add);
      }
    }
    entries.sort(Comparator.comparingLong(LogEntryProto::getIndex));
    return entries;
  }

  private static List<Path> filesOf(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  private static final class Outcome implements Journal.Listener {
    private volatile @Nullable IOException failure;

    @Override
    public void committed(long seq) {}

    @Override
    public void failed(IOException cause) {
      failure = cause;
    }
  }
}
