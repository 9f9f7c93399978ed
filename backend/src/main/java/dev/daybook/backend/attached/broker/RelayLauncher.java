package dev.daybook.backend.attached.broker;

import dev.daybook.backend.attached.relay.Relay;
import dev.daybook.backend.attached.relay.RelayProtocol;
import dev.daybook.journal.StateDirectory;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds a state directory's relay, or starts one.
 *
 * @param classPath where the relay's classes are when it starts
 */
record RelayLauncher(Path socket, Path brokerSocket, String classPath) {
  static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

  /** The heap starts tiny. Its limit is twice the most that the relay agrees to keep. */
  private static final List<String> JAVA_OPTIONS =
      List.of(
          "-Xms8m",
          "-Xmn4m",
          "-Xmx640m",
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1",
          "-XX:-UsePerfData");

  /** In a session of its own, no signal for the daemon's group or terminal reaches it. */
  private static final String DETACH =
      "umask 077; log=$1; shift; exec setsid \"$@\" </dev/null >>\"$log\" 2>&1";

  RelayLauncher(StateDirectory dir, Path brokerSocket) {
    this(
        dir.relay().toAbsolutePath(),
        brokerSocket.toAbsolutePath(),
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .map(entry -> Path.of(entry).toAbsolutePath().toString())
            .collect(Collectors.joining(File.pathSeparator)));
  }

  Path log() {
    return Path.of(socket + ".log");
  }

  /** Returns once a relay listens. */
  void awaitRelay() throws IOException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    Process started = null;
    while (!isListening()) {
      if (started != null
          && !started.isAlive()
          && started.exitValue() != RelayProtocol.EXIT_DUPLICATE) {
        throw new IOException("the relay could not start: " + lastWords());
      }
      if (System.nanoTime() - deadline > 0) {
        throw new IOException("no relay listens at " + socket + "; see " + log());
      }
      if (started == null || !started.isAlive()) {
        started = start();
      }
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
  }

  private boolean isListening() {
    try {
      SocketChannel.open(UnixDomainSocketAddress.of(socket)).close();
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private Process start() throws IOException {
    List<String> command = new ArrayList<>(List.of("sh", "-c", DETACH, "sh", log().toString()));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(JAVA_OPTIONS);
    command.addAll(
        List.of(
            "-cp", classPath, Relay.class.getName(), socket.toString(), brokerSocket.toString()));
    ProcessBuilder relay =
        new ProcessBuilder(command)
            .directory(new File("/"))
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD);
    // A site's agents and heap sizes are meant for the daemon.
    relay
        .environment()
        .keySet()
        .removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
    return relay.start();
  }

  private String lastWords() throws IOException {
    List<String> lines = Files.exists(log()) ? Files.readAllLines(log()) : List.of();
    return lines.isEmpty()
        ? "it cannot write " + log()
        : lines.get(lines.size() - 1).replaceFirst("^\\d\\S+Z ", "");
  }
}
