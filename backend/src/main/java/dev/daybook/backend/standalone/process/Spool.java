package dev.daybook.backend.standalone.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One job's files in the spool. {@code docs/internals.md} says who writes each, and when. */
record Spool(Path root, JobId id) {
  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rwx------");

  private static final String NOBODY = "nobody";
  private static final Pattern ENTRY = Pattern.compile("(\\d{1,19})(\\.claim)?");
  private static final Pattern NOTE = Pattern.compile("(\\w+) (\\d) ([^\n]*)\n");
  private static final Pattern USAGE = Pattern.compile("(\\d{18}) (\\d{18})\n");
  private static final int MAX_READ_BYTES = 4096;
  private static final int TAIL_BYTES = 2048;
  private static final int TAIL_LINES = 10;

  /** Makes the spool, for its owner alone and as durable as the claims in it must be. */
  static Path createRoot(Path spool) throws IOException {
    Path root = Files.createDirectories(spool).toRealPath();
    Files.setPosixFilePermissions(root, OWNER_ONLY);
    sync(root.resolve(".."));
    return root;
  }

  /** The jobs that have files in a spool. */
  static List<JobId> list(Path root) throws IOException {
    try (Stream<Path> entries = Files.list(root)) {
      return entries
          .map(entry -> ENTRY.matcher(entry.getFileName().toString()))
          .filter(Matcher::matches)
          .map(name -> JobId.parse(name.group(1)))
          .distinct()
          .toList();
    }
  }

  Path directory() {
    return root.resolve(id.decimal());
  }

  Path claim() {
    return root.resolve(id.decimal() + ".claim");
  }

  Path plan() {
    return directory().resolve("plan");
  }

  Path layout() {
    return directory().resolve("layout.json");
  }

  Path tmpdir() {
    return directory().resolve("tmp");
  }

  Path output(int task, OutputStreamKind channel) {
    return directory().resolve(task + "." + channel.label());
  }

  Path guest() {
    return directory().resolve("guest");
  }

  Path control() {
    return directory().resolve("control");
  }

  /** Marks that the job's user has removed its output. */
  Path removed() {
    return directory().resolve("removed");
  }

  /** Where supervisors write their own complaints. */
  static Path logOf(Path root) {
    return root.resolve("supervisor.log");
  }

  Path started() {
    return directory().resolve("started");
  }

  Path status() {
    return directory().resolve("status");
  }

  Path error() {
    return directory().resolve("error");
  }

  Path done() {
    return directory().resolve("done");
  }

  boolean hasStarted() {
    File mark = started().toFile();
    return mark.exists() && mark.length() == 0;
  }

  /** Whether it has been decided who, if anybody, runs this job. That is decided once. */
  boolean isClaimed() {
    return Files.exists(claim(), NOFOLLOW_LINKS);
  }

  /** Throws FileAlreadyExistsException if a supervisor has claimed the job first. */
  void claimForNobody() throws IOException {
    Files.createSymbolicLink(claim(), Path.of(NOBODY));
    sync(root);
  }

  private static void sync(Path directory) throws IOException {
    try (FileChannel channel = FileChannel.open(directory)) {
      channel.force(true);
    }
  }

  Optional<ProcessIdentity> supervisor() throws IOException {
    return isClaimed()
        ? ProcessIdentity.decode(Files.readSymbolicLink(claim()).toString())
        : Optional.empty();
  }

  /** An exception that the job's supervisor or shell wants raised. */
  record Note(String type, int severity, String text) {}

  List<Note> readNotes() throws IOException {
    return NOTE.matcher(read(directory().resolve("notes")).orElse(""))
        .results()
        .map(line -> new Note(line.group(1), Integer.parseInt(line.group(2)), line.group(3)))
        .toList();
  }

  /** What the job has used so far, once it has been measured. */
  Optional<JobEvent.Measured> readUsage() throws IOException {
    return read(directory().resolve("usage"))
        .map(USAGE::matcher)
        .filter(Matcher::matches)
        .map(
            line ->
                new JobEvent.Measured(
                    Duration.of(Long.parseLong(line.group(1)), ChronoUnit.MICROS),
                    Long.parseLong(line.group(2))));
  }

  /**
   * The wait status. Its line end shows that it is whole, which after a power cut it may not be.
   */
  OptionalInt readStatus() throws IOException {
    String line = read(status()).orElse("");
    return line.matches("\\d{1,5}\n")
        ? OptionalInt.of(Integer.parseInt(line.strip()))
        : OptionalInt.empty();
  }

  Optional<String> readError() throws IOException {
    return read(error());
  }

  /** The end of each of the first task's streams. */
  List<String> lastLines() throws IOException {
    List<String> last = new ArrayList<>();
    for (OutputStreamKind channel : OutputStreamKind.values()) {
      Path file = output(0, channel);
      if (Files.exists(file)) {
        try (InputStream in = Files.newInputStream(file)) {
          in.skipNBytes(Math.max(0, Files.size(file) - TAIL_BYTES));
          List<String> lines = new String(in.readNBytes(TAIL_BYTES), UTF_8).lines().toList();
          last.addAll(lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size()));
        }
      }
    }
    return last;
  }

  /** The start of a file. Nothing if it is empty. */
  static Optional<String> read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return Optional.of(new String(in.readNBytes(MAX_READ_BYTES), UTF_8))
          .filter(s -> !s.isEmpty());
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  /** Makes the job's directory, without anything that a launch which never happened has left. */
  void createAfresh() throws IOException {
    deleteTree(directory());
    Files.createDirectory(directory(), PosixFilePermissions.asFileAttribute(OWNER_ONLY));
  }

  void write(Path file, String text) throws IOException {
    if (!Files.isDirectory(directory())) {
      Files.createDirectories(directory(), PosixFilePermissions.asFileAttribute(OWNER_ONLY));
    }
    Files.write(file, text.getBytes(UTF_8));
  }

  /** Removes what only a running job needs. */
  void tidy() throws IOException {
    Files.deleteIfExists(plan());
    deleteTree(tmpdir());
    deleteTree(StdinFiles.of(this).directory());
    Files.deleteIfExists(control());
    Optional<GuestUser> guest = GuestUser.read(this);
    if (guest.isPresent()) {
      guest.get().removeTmpdir();
    }
  }

  void delete() throws IOException {
    tidy();
    deleteTree(directory());
    Files.deleteIfExists(claim());
  }

  /** Follows no link, and is not stopped by directories that a job left read-only. */
  static void deleteTree(Path path) throws IOException {
    if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
      Files.setPosixFilePermissions(path, OWNER_ONLY);
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
        for (Path entry : entries) {
          deleteTree(entry);
        }
      }
    }
    Files.deleteIfExists(path);
  }
}
