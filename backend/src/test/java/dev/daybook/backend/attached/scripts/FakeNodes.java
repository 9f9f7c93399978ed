package dev.daybook.backend.attached.scripts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.attached.broker.BrokerLink;
import dev.daybook.backend.attached.broker.ScriptedBroker;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;

/** A scripted broker whose subprocess service really runs commands, all on this host. */
final class FakeNodes implements AutoCloseable {
  static final int EHOSTUNREACH = 113;

  final ScriptedBroker broker;
  final BrokerLink link;
  final Set<Integer> lost = ConcurrentHashMap.newKeySet();

  private final Path dir;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, Process> labelled = new ConcurrentHashMap<>();
  private final List<Process> started = new ArrayList<>();

  FakeNodes(Path dir) throws IOException {
    this.dir = dir;
    broker = new ScriptedBroker(dir.resolve("broker"));
    broker.answer("event.publish", body -> null);
    broker.answer("job-exec.expiration", body -> null);
    broker.on("rexec.exec", request -> inBackground(() -> exec(request)));
    broker.on(
        "rexec.wait",
        request ->
            inBackground(
                () ->
                    broker.send(
                        request.response(
                            ended(labelled.get(request.json().path("label").asText()))))));
    link =
        BrokerLink.open(
            new StateDirectory(Files.createDirectory(dir.resolve("state"))), broker.socket());
  }

  private void inBackground(Runnable answer) {
    threads.execute(
        () -> {
          try {
            answer.run();
          } catch (UncheckedIOException e) {
            if (!threads.isShutdown()) {
              throw e;
            }
          }
        });
  }

  private void exec(Message request) {
    if (lost.contains(request.nodeid())) {
      broker.send(request.error(EHOSTUNREACH, null));
      return;
    }
    JsonNode command = request.json().path("cmd");
    Process process = start(request.nodeid(), command);
    if (request.isStreaming()) {
      JsonNode ended = ended(process);
      ended
          .path("output")
          .forEach(io -> broker.send(request.response(Json.object().set("io", io))));
      broker.send(request.response(Json.object().set("status", ended.path("status"))));
      broker.send(request.error(Errno.ENODATA, null));
    } else {
      labelled.put(command.path("label").asText(), process);
      broker.send(request.response(Json.object().put("type", "started")));
    }
  }

  private synchronized Process start(int rank, JsonNode command) {
    // A broker gives each command a process group of its own.
    ProcessBuilder builder = new ProcessBuilder("setsid");
    builder.command().addAll(Fields.of(command, "cmd").texts("cmdline"));
    Map<String, String> environment = builder.environment();
    assertThat(command.path("env"))
        .as("only then does a broker give its own environment")
        .isEmpty();
    environment.put("OF_THE_BROKER", "rank " + rank);
    environment.put("FLUX_URI", "local://" + dir.resolve("local-" + rank));
    try {
      if (threads.isShutdown()) {
        throw new IOException("the nodes are shut down");
      }
      Process process = builder.start();
      started.add(process);
      return process;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static JsonNode ended(Process process) {
    ObjectNode ended = Json.object();
    ArrayNode output = ended.putArray("output");
    output
        .addObject()
        .put("stream", "stdout")
        .put("data", process.inputReader().lines().collect(Collectors.joining("\n")));
    output
        .addObject()
        .put("stream", "stderr")
        .put("data", process.errorReader().lines().collect(Collectors.joining("\n")));
    return ended.put("status", process.onExit().join().exitValue() << 8);
  }

  List<Message> requests(String topic) {
    return broker.received().stream().filter(message -> message.topic().equals(topic)).toList();
  }

  /** Kills what supervises the scripts, as a node's OOM killer might. */
  void killSupervisors() {
    labelled.values().forEach(process -> process.toHandle().destroyForcibly());
  }

  private synchronized boolean isIdle() {
    return started.stream().noneMatch(Process::isAlive);
  }

  /** Waits for the commands, which write in a directory that is about to be removed. */
  @Override
  public void close() throws IOException {
    threads.shutdown();
    link.close();
    broker.close();
    SampleJobs.soon().until(this::isIdle);
  }
}
