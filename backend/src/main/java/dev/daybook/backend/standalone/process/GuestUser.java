package dev.daybook.backend.standalone.process;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.daybook.backend.host.SystemTools;
import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The user of a job that is not the daemon's own, and that job's temporary directory. */
record GuestUser(long userid, Path tmpdir) {
  private static final String NO_GROUP = "65534";

  /** Nobody can guess the directory's name, and so take it first. */
  static GuestUser of(long userid, JobId id) {
    return new GuestUser(
        userid, Path.of("/tmp", "daybook-" + id.f58Plain() + "-" + UUID.randomUUID()));
  }

  static Optional<GuestUser> read(Spool spool) throws IOException {
    return Spool.read(spool.guest())
        .filter(line -> line.endsWith("\n"))
        .map(line -> line.strip().split(" ", 2))
        .map(words -> new GuestUser(Long.parseLong(words[0]), Path.of(words[1])));
  }

  void write(Spool spool) throws IOException {
    spool.write(spool.guest(), userid + " " + tmpdir + "\n");
  }

  /** The ids of the account's groups as they are now, the primary one first. */
  List<String> groups() throws IOException {
    String ids = SystemTools.outputOf(List.of("id", "--groups", Long.toString(userid))).strip();
    return ids.isEmpty() ? List.of(NO_GROUP) : List.of(ids.split(" ", -1));
  }

  void removeTmpdir() throws IOException {
    if (Files.exists(tmpdir, NOFOLLOW_LINKS)) {
      SystemTools.succeeds(SupervisorProgram.command("remove", userid, tmpdir));
    }
  }
}
