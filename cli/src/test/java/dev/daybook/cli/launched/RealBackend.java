package dev.daybook.cli.launched;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.protocol.Client;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The real {@code bin/daybook serve} on a directory of its own, where commands and jobs run too.
 * Register it with {@code @RegisterExtension}, then {@link #start} it. After each test it ends
 * every process that works in that directory. For the test's thread.
 */
final class RealBackend implements BeforeEachCallback, AfterEachCallback {
  static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
  static final Path LAUNCHER = CHECKOUT.resolve("bin/daybook");

  /** The tests start hundreds of short processes, in which compiling costs more than it saves. */
  static final String JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=5";

  private static final Path CLASS_ARCHIVES = Path.of("target/class-archives").toAbsolutePath();
  private static boolean classesAreArchived;

  private static final String FOUR_NODES =
      """
      [[resource.config]]
      hosts = "node[0-3]"
      cores = "0-3"
      """;

  private final String config;
  private final List<Launched> launched = new ArrayList<>();
  private @Nullable Path directory;
  private @Nullable Launched daemon;
  private @Nullable Client client;

  RealBackend() {
    this(FOUR_NODES);
  }

  RealBackend(String config) {
    this.config = config;
  }

  static ConditionFactory eventually() {
    return await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(40))
        .atMost(Duration.ofSeconds(60));
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    directory = Files.createTempDirectory("daybook").toRealPath();
    Files.writeString(file("cluster.toml"), config);
    synchronized (RealBackend.class) {
      if (!classesAreArchived) {
        archiveClasses();
        classesAreArchived = true;
      }
    }
  }

  /** Left to the first command, this would go on in the background of a test, and in its traces. */
  private void archiveClasses() throws IOException {
    if (Files.exists(CLASS_ARCHIVES)) {
      // Those of this build are shared with the other test JVMs.
      long built = new File("target/daybook.jar").lastModified();
      ClassArchiveIT.archivesIn(CLASS_ARCHIVES).stream()
          .map(Path::toFile)
          .filter(archive -> archive.lastModified() < built)
          .forEach(File::delete);
    }
    daybook("serve", "--help");
    daybook("--version");
    eventually()
        .atMost(Duration.ofMinutes(5))
        .ignoreExceptions()
        .until(() -> ClassArchiveIT.archivesIn(CLASS_ARCHIVES).size() == 2);
  }

  Path file(String name) {
    return requireNonNull(directory).resolve(name);
  }

  Path state() {
    return file("state");
  }

  /** Starts it, or starts it again, and returns once it is ready. */
  void start(String... options) throws IOException {
    List<String> serve = new ArrayList<>(List.of("serve", "--config", "cluster.toml"));
    serve.addAll(List.of(options));
    daemon = daybook(serve.toArray(String[]::new)).awaitOutput("ready");
    client = Client.connect(state().resolve("socket"));
  }

  /** As {@code kill -9}. The client stays open, and finds out as a user's would. */
  void kill() {
    process().destroyForcibly().onExit().join();
  }

  /** Sends SIGTERM, and returns the exit code. */
  int terminate() throws InterruptedException {
    process().destroy();
    return requireNonNull(daemon).exitCode();
  }

  Process process() {
    return daemon().process();
  }

  Launched daemon() {
    return requireNonNull(daemon, "not started");
  }

  /** A connection to the latest start. It is far cheaper than a command. */
  Client client() {
    return requireNonNull(client, "not started");
  }

  JobId submit(TestJob job) {
    return idOf(client().call("job-ingest.submit", job.request(file(""))));
  }

  static JobId idOf(JsonNode json) {
    return JobId.parse(json.required("id").asText());
  }

  JsonNode eventlogUntilInactive(JobId id) {
    ArrayNode events = Json.array();
    client().stream(
        "job-info.eventlog-watch",
        Json.object().put("path", "eventlog").set("id", id.toJson()),
        item -> events.add(Json.parse(item.path("event").asText())));
    return events;
  }

  /** The job's RFC 43 attributes. */
  JsonNode job(JobId id) {
    ObjectNode request = Json.object().set("id", id.toJson());
    request.putArray("attrs").add("all");
    return client().call("job-list.list-id", request).path("job");
  }

  JsonNode status() {
    return client().call("daybook.status", null);
  }

  /** Starts a {@code daybook} command on this state directory, without waiting for it. */
  Launched daybook(String... arguments) throws IOException {
    return launch(
        Stream.concat(Stream.of(LAUNCHER.toString()), Stream.of(arguments)).toArray(String[]::new));
  }

  Launched launch(String... command) throws IOException {
    Path stdout = file(launched.size() + ".stdout");
    Path stderr = file(launched.size() + ".stderr");
    // A build that runs in the background ignores SIGINT or SIGHUP, and its children would too.
    ProcessBuilder builder = new ProcessBuilder("env", "--default-signal=INT,HUP");
    builder.command().addAll(List.of(command));
    builder
        .directory(file("").toFile())
        .redirectOutput(stdout.toFile())
        .redirectError(stderr.toFile());
    builder.environment().put("DAYBOOK_STATE", state().toString());
    builder.environment().put("DAYBOOK_CACHE", CLASS_ARCHIVES.toString());
    builder.environment().put("DAYBOOK_JAVA_OPTS", JAVA_OPTIONS);
    Launched started = new Launched(builder.start(), stdout, stderr);
    launched.add(started);
    return started;
  }

  /**
   * Jobs outlive their backend and leave its process tree, so they are known by where they work.
   */
  List<ProcessHandle> processes() {
    return ProcessHandle.allProcesses().filter(this::worksHere).toList();
  }

  private boolean worksHere(ProcessHandle process) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/cwd"))
          .startsWith(file(""));
    } catch (IOException goneOrNotOurs) {
      return false;
    }
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    if (client != null) {
      client.close();
    }
    // The pid of one that has ended may be another's by now, and onExit would wait for that one.
    launched.stream()
        .map(Launched::process)
        .filter(Process::isAlive)
        .forEach(process -> process.destroyForcibly().onExit().join());
    eventually()
        .until(
            () -> {
              List<ProcessHandle> left = processes();
              left.forEach(ProcessHandle::destroyForcibly);
              return left.isEmpty();
            });
    // A supervisor may still be recording how its job ended.
    eventually().ignoreExceptions().untilAsserted(this::deleteDirectory);
  }

  private void deleteDirectory() throws IOException {
    try (Stream<Path> files = Files.walk(file(""))) {
      for (Path path : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
