package dev.daybook.backend.replica;

import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replication.Member;
import dev.daybook.replication.MemberDirectory;
import dev.daybook.replication.MemberFiles;
import dev.daybook.replication.Survivor;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.nio.file.Files;

/**
 * How a member's state directory becomes one that is served alone.
 *
 * @param lastRecord the date of its last record
 */
public record Departure(long lastSeq, Timestamp lastRecord) {
  /** With a majority's help, so nothing is missing. It ends the group. */
  public static Departure leave(MemberDirectory directory, StateDirectory dir) throws IOException {
    if (!new MemberFiles(dir).isOfAGroup()) {
      throw new IOException(dir.root() + " holds no copy of a group's journal");
    }
    try (Member member = Member.startCandidate(directory, dir)) {
      member.leave(last -> JobsMode.mark(last, dir));
    }
    return of(dir);
  }

  /** With no help, so it is treated as a restored backup is: its pending jobs may have run. */
  public static Departure recover(StateDirectory dir) throws IOException {
    Survivor.recover(
        dir,
        last -> {
          JobsMode.mark(last, dir);
          Files.write(dir.restored(), new byte[0]);
        });
    return of(dir);
  }

  private static Departure of(StateDirectory dir) throws IOException {
    Rebuild end = Rebuild.of(dir, Until.END);
    return new Departure(end.seq(), end.state().clock().toWall(end.state().time()));
  }
}
