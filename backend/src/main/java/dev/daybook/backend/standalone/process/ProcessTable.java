package dev.daybook.backend.standalone.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** This host's processes, from {@code /proc}. Only {@link #session} is confined to one thread. */
final class ProcessTable {
  private static final Path PROC = Path.of("/proc");
  private static final Pattern PENDING = Pattern.compile("\nShdPnd:\\s*(\\p{XDigit}+)");
  private static final int SIGSTOP = 19;
  private static final long NO_SESSION = -1;

  /** One process, in the terms of proc(5). */
  record Entry(long pid, char state, long group, long session, int threads, long startTicks) {
    /** A process whose first thread has ended shows as a zombie while the others run. */
    boolean isAlive() {
      return (state != 'Z' && state != 'X') || threads > 1;
    }

    boolean isStopped() {
      return state == 'T';
    }
  }

  /** The inode of its directory tells a process from an earlier one with the same pid. */
  private record Sighting(long pid, Object inode, long session) {}

  private final String bootId;
  private Map<String, Sighting> sightings = Map.of();
  private Map<Long, List<Long>> sessions = Map.of();
  private long scannedAtNanos = System.nanoTime();

  ProcessTable() throws IOException {
    bootId = Files.readString(PROC.resolve("sys/kernel/random/boot_id")).strip();
  }

  String bootId() {
    return bootId;
  }

  Optional<ProcessIdentity> identify(long pid) throws IOException {
    return find(pid).map(entry -> new ProcessIdentity(pid, entry.startTicks(), bootId));
  }

  Optional<Entry> find(long pid) throws IOException {
    return read(pid, "stat", ISO_8859_1).map(stat -> parse(pid, stat));
  }

  /**
   * The live processes of a session, as of {@code sinceNanos} or later. Jobs that were due at the
   * same time thus share one scan.
   */
  List<Entry> session(long id, long sinceNanos) throws IOException {
    if (scannedAtNanos - sinceNanos > 0) {
      List<Entry> members = members(id);
      // Those of the last scan that have since ended may have left children.
      if (!members.isEmpty() || !sessions.containsKey(id)) {
        return members;
      }
    }
    scan();
    return members(id);
  }

  private List<Entry> members(long session) throws IOException {
    // The leader may have been sighted before it began the session.
    Set<Long> pids = new LinkedHashSet<>(sessions.getOrDefault(session, List.of()));
    pids.add(session);
    List<Entry> members = new ArrayList<>();
    for (long pid : pids) {
      find(pid).filter(e -> e.isAlive() && e.session() == session).ifPresent(members::add);
    }
    return members;
  }

  /**
   * Whether no thread of a process can run its own code before a CONT. One that is blocked in the
   * kernel, as the parent of a stopped vfork is, counts if a STOP awaits its return.
   */
  boolean isHalted(long pid) throws IOException {
    String[] threads = PROC.resolve(pid + "/task").toFile().list();
    if (threads == null) {
      return find(pid).isEmpty();
    }
    StringBuilder states = new StringBuilder();
    for (String thread : threads) {
      read(pid, "task/" + thread + "/stat", ISO_8859_1)
          .ifPresent(stat -> states.append(parse(pid, stat).state()));
    }
    String seen = states.toString();
    return seen.matches("[TtZX]*")
        || (seen.matches("[TtZXD]*") && (seen.contains("T") || hasStopPending(pid)));
  }

  private static boolean hasStopPending(long pid) throws IOException {
    Matcher pending = PENDING.matcher(read(pid, "status", ISO_8859_1).orElse(""));
    return pending.find() && new BigInteger(pending.group(1), 16).testBit(SIGSTOP - 1);
  }

  /** Whether a process was started with this {@code name=value} in its environment. */
  boolean hasVariable(long pid, String variable) {
    try {
      return ("\0" + read(pid, "environ", UTF_8).orElse("")).contains("\0" + variable + "\0");
    } catch (IOException notOurs) {
      return false;
    }
  }

  /**
   * Reads only the processes that are new, since none can join a session that it does not begin.
   * Reading them all would cost more than the rest of a short job.
   */
  private void scan() throws IOException {
    long now = System.nanoTime();
    Map<String, Sighting> seen = new HashMap<>();
    Map<Long, List<Long>> found = new HashMap<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(PROC)) {
      for (Path entry : entries) {
        String name = entry.getFileName().toString();
        Sighting process = Character.isDigit(name.charAt(0)) ? sight(entry, name) : null;
        if (process != null) {
          seen.put(name, process);
          found.computeIfAbsent(process.session(), s -> new ArrayList<>()).add(process.pid());
        }
      }
    }
    sightings = seen;
    sessions = found;
    scannedAtNanos = now;
  }

  private @Nullable Sighting sight(Path directory, String name) throws IOException {
    Object inode;
    try {
      inode = Files.readAttributes(directory, BasicFileAttributes.class).fileKey();
    } catch (IOException e) {
      inode = new Object(); // It has probably ended, which reading it will settle.
    }
    Sighting known = sightings.get(name);
    if (known != null && known.inode().equals(inode)) {
      return known;
    }
    Entry process = find(Long.parseLong(name)).orElse(null);
    // Zombies are remembered too, since an init that is slow to reap them gathers hundreds.
    return process == null
        ? null
        : new Sighting(process.pid(), inode, process.isAlive() ? process.session() : NO_SESSION);
  }

  private static Optional<String> read(long pid, String name, Charset charset) throws IOException {
    Path file = PROC.resolve(pid + "/" + name);
    try {
      return Optional.of(new String(Files.readAllBytes(file), charset));
    } catch (IOException e) {
      // Our own trouble, such as a lack of file descriptors, must not pass for a process's end.
      if (Files.isReadable(file)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private static Entry parse(long pid, String stat) {
    // The command's name comes first, in brackets, and may hold anything.
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", 21);
    return new Entry(
        pid,
        fields[0].charAt(0),
        Long.parseLong(fields[2]),
        Long.parseLong(fields[3]),
        Integer.parseInt(fields[17]),
        Long.parseLong(fields[19]));
  }
}
