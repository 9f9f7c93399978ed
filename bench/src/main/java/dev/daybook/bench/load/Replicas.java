package dev.daybook.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The members b and c of a group on this machine, whose backend is to be a {@link Server} on a. */
public final class Replicas implements AutoCloseable {
  private final Path scratch = Files.createTempDirectory("daybook-bench");
  private final Map<String, Process> running = new HashMap<>();

  public Replicas(Path checkout) throws IOException {
    String daybook = checkout.resolve("bin/daybook").toString();
    ProcessBuilder init = new ProcessBuilder(daybook, "replica", "init", scratch.toString());
    for (String name : List.of("a", "b", "c")) {
      try (ServerSocket free = new ServerSocket(0)) {
        init.command().add(name + "=127.0.0.1:" + free.getLocalPort());
      }
    }
    init.start().onExit().join();
    for (String name : List.of("b", "c")) {
      ProcessBuilder replica = new ProcessBuilder(daybook, "replica", "run");
      replica.command().addAll(List.of(optionsOf(name)));
      Process started = replica.redirectError(ProcessBuilder.Redirect.INHERIT).start();
      running.put(name, started);
      if (started.inputReader(UTF_8).readLine() == null) {
        throw new IOException("the replica " + name + " did not start");
      }
    }
  }

  public String[] optionsOf(String name) {
    return new String[] {
      "--member",
      scratch.resolve(name).toString(),
      "--state",
      scratch.resolve(name + ".state").toString()
    };
  }

  public void stop(String name) {
    Process replica = requireNonNull(running.remove(name));
    replica.destroy();
    replica.onExit().join();
  }

  @Override
  public void close() throws IOException {
    running.values().forEach(replica -> replica.destroyForcibly().onExit().join());
    Server.delete(scratch);
  }
}
