package dev.daybook.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A job manager, as processes on a scratch directory. */
public final class Server implements AutoCloseable {
  private static final String SOCKET = "FLUX_URI=local://";

  public enum Kind {
    STANDALONE,
    /** Flux, with Daybook as its job manager and scheduler. */
    ATTACHED,
    SCHED_SIMPLE,
    FLUXION
  }

  private final Path checkout;
  private final Kind kind;
  private final Path scratch = Files.createTempDirectory("daybook-bench");
  private final ProcessBuilder command;
  private Process process;
  private Path socket;

  public Server(
      Path checkout, Kind kind, InventedNodes cluster, String moreConfig, String... serveOptions)
      throws IOException {
    this.checkout = checkout;
    this.kind = kind;
    configure((kind == Kind.STANDALONE ? cluster.daybookConfig() : "") + moreConfig);
    command =
        kind == Kind.STANDALONE ? command("serve", "--config", "config.toml") : fluxStart(cluster);
    command.command().addAll(List.of(serveOptions));
    command.redirectError(ProcessBuilder.Redirect.appendTo(scratch.resolve("log").toFile()));
    process = command.start();
    socket = awaitSocket();
  }

  private ProcessBuilder fluxStart(InventedNodes cluster) {
    List<String> words = new ArrayList<>(List.of("flux", "start", "-Sstatedir=" + scratch));
    words.addAll(cluster.fluxOptions());
    words.add("--conf=" + scratch.resolve("config.toml"));
    if (kind != Kind.ATTACHED) {
      boolean isSimple = kind == Kind.SCHED_SIMPLE;
      words.add(
          "--conf=modules.alternatives.sched="
              + (isSimple ? "sched-simple" : "sched-fluxion-qmanager"));
      words.add(
          "--conf=modules.alternatives.feasibility="
              + (isSimple ? "sched-simple" : "sched-fluxion-feasibility"));
    }
    words.addAll(List.of("sh", "-c", "echo FLUX_URI=$FLUX_URI; exec cat"));
    ProcessBuilder start = new ProcessBuilder(words).directory(scratch.toFile());
    start.environment().put("TMPDIR", scratch.toString());
    start.environment().put("DAYBOOK_STATE", state().toString());
    if (kind == Kind.ATTACHED) {
      start
          .environment()
          .put("FLUX_MODPROBE_PATH_APPEND", checkout.resolve("etc/modprobe").toString());
    }
    return start;
  }

  private Path awaitSocket() throws IOException {
    // A profiler may have its say first.
    String ready =
        process
            .inputReader(UTF_8)
            .lines()
            .filter(line -> line.contains(SOCKET))
            .findFirst()
            .orElse(null);
    if (ready == null) {
      throw new IOException(kind + " did not start: " + Files.readString(scratch.resolve("log")));
    }
    return Path.of(ready.substring(ready.indexOf(SOCKET) + SOCKET.length()));
  }

  /** The configuration, from the next start. */
  public void configure(String toml) throws IOException {
    Files.writeString(scratch.resolve("config.toml"), toml);
  }

  /** A command of this server's own command line, aimed at it. */
  public ProcessBuilder command(String... arguments) {
    List<String> words = new ArrayList<>(List.of(arguments));
    words.add(0, kind == Kind.STANDALONE ? checkout.resolve("bin/daybook").toString() : "flux");
    ProcessBuilder line = new ProcessBuilder(words).directory(scratch.toFile());
    if (kind == Kind.STANDALONE) {
      line.environment().put("DAYBOOK_STATE", state().toString());
    } else {
      line.environment().put("FLUX_URI", "local://" + socket);
    }
    return line;
  }

  public Path state() {
    return scratch.resolve("state");
  }

  public Path socket() {
    return socket;
  }

  public ProcessHandle process() {
    return process.toHandle();
  }

  /**
   * The server's children, and any attached daemon and relay, which are recognised by their
   * directory.
   */
  public List<ProcessHandle> otherProcesses() {
    Stream<ProcessHandle> detached =
        ProcessHandle.allProcesses()
            .filter(other -> other.info().commandLine().orElse("").contains(state().toString()));
    return Stream.concat(process.descendants(), detached).distinct().toList();
  }

  /** Kills the server as {@code kill -9} does, which leaves its jobs running. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Stops the server as an administrator would. Flux keeps its pending jobs only then. */
  public void stop() throws IOException {
    if (kind == Kind.STANDALONE) {
      process.destroy();
    } else {
      process.getOutputStream().close();
    }
    process.onExit().join();
  }

  /** By the role of the process. */
  public Map<String, Long> residentBytes() throws IOException {
    Map<String, Long> bytes = new TreeMap<>();
    bytes.put(roleOf(process()), new Footprint(process()).residentBytes());
    for (ProcessHandle other : otherProcesses()) {
      bytes.merge(roleOf(other), new Footprint(other).residentBytes(), Long::sum);
    }
    return bytes;
  }

  public static String roleOf(ProcessHandle process) {
    String line = process.info().commandLine().orElse("");
    if (line.contains("Relay")) {
      return "the relay";
    }
    if (line.contains("daybook.jar")) {
      return "Daybook";
    }
    if (line.contains("flux-broker")) {
      return "the broker";
    }
    return line.contains("job-validator") ? "the validator" : "other processes";
  }

  public void restart() throws IOException {
    process = command.start();
    socket = awaitSocket();
  }

  /** Flux would take minutes to cancel its jobs and shut down. */
  @Override
  public void close() throws IOException {
    List<ProcessHandle> others = otherProcesses();
    kill();
    others.forEach(ProcessHandle::destroyForcibly);
    delete(scratch);
  }

  public static void delete(Path tree) throws IOException {
    try (Stream<Path> files = Files.walk(tree)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(file);
      }
    }
  }
}
