package dev.daybook.backend.standalone.process;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.host.SystemTools;
import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The user of a job that is not the daemon's own, and that job's temporary directory.
 *
 * <p>The spool is closed to a guest, and nothing in it is ever a guest's. The job's shell is handed
 * one directory, open, with links to the files that it may read or write. It can add, remove and
 * rename nothing there, so the daemon's rights never meet a path that a guest controls.
 */
record GuestUser(long userid, Path tmpdir) {
  private static final int READ = 0644;
  private static final int WRITE = 0666;
  private static final int PASS_THROUGH = 0711;
  private static final String REMOVE =
      "rm -rf -- \"$1\" || { chmod -R u+rwx -- \"$1\"; rm -rf -- \"$1\"; }";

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

  /** Makes the directory that the job's shell is handed. The plan must have been written. */
  void admit(Spool spool, Tasks tasks) throws IOException {
    spool.write(spool.guest(), userid + " " + tmpdir + "\n");
    setMode(Files.createDirectory(spool.shared()), PASS_THROUGH);
    Path plan = spool.shared().resolve(spool.plan().getFileName());
    setMode(Files.move(spool.plan(), plan), READ);
    // A guest cannot make a file here, and so marks the start by emptying one.
    share(spool, spool.started(), "-");
    share(spool, spool.error(), "");
    for (Tasks.Task task : tasks.all()) {
      for (OutputStreamKind channel : OutputStreamKind.values()) {
        if (tasks.outputFile(task, channel).isEmpty()) {
          share(spool, spool.output(task.rank(), channel), "");
        }
      }
    }
    pack(spool, tasks.system().path("files"));
  }

  private static void share(Spool spool, Path file, String text) throws IOException {
    Path link = Files.writeString(spool.shared().resolve(file.getFileName()), text);
    setMode(link, WRITE);
    Files.createLink(file, link);
  }

  /** The files are checked and laid out in the spool, and the guest unpacks a copy. */
  private static void pack(Spool spool, JsonNode files) throws IOException {
    if (files.isEmpty()) {
      return;
    }
    Path draft = Files.createDirectory(spool.tmpdir());
    setMode(draft, 0700);
    FileArchive.extract(files, draft);
    Path archive = spool.shared().resolve("files.tar");
    if (!SystemTools.succeeds(
        List.of("tar", "-cSf", archive.toString(), "-C", draft.toString(), "."))) {
      throw new IOException("tar could not pack attributes.system.files");
    }
    setMode(archive, READ);
    Spool.deleteTree(draft);
  }

  private static void setMode(Path file, int mode) throws IOException {
    Files.setAttribute(file, "unix:mode", mode);
  }

  /** Removes it as the guest, who could stop that process, and so nothing waits for it. */
  void removeTmpdir() throws IOException {
    if (Files.exists(tmpdir, NOFOLLOW_LINKS)) {
      List<String> command =
          List.of(
              "setsid",
              "--fork",
              "setpriv",
              "--reuid=" + userid,
              "--regid=65534",
              "--clear-groups",
              "--inh-caps=-all",
              SystemTools.SHELL,
              "-c",
              REMOVE,
              "daybook-tidy",
              tmpdir.toString());
      SystemTools.succeeds(command);
    }
  }
}
