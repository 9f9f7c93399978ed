package dev.daybook.backend.attached;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.Daemon;
import dev.daybook.backend.attached.broker.ScriptedBroker;
import dev.daybook.backend.attached.kvs.Kvs;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.core.ConditionFactory;
import org.jspecify.annotations.Nullable;

/** A daemon attached to a scripted instance of four nodes, which has a working KVS. */
final class ScriptedFlux implements AutoCloseable {
  static final long OWNER = ThisUser.ID;

  final ScriptedBroker broker;
  final StateDirectory dir;
  final Map<String, String> kvs = new ConcurrentHashMap<>();
  final Map<String, String> attributes =
      new ConcurrentHashMap<>(
          Map.of(
              "rank",
              "0",
              "security.owner",
              "" + OWNER,
              "version",
              "0.88.0-59",
              "broker.starttime",
              "1"));

  /** The ids that job-exec says it has. */
  final Set<JobId> executing = ConcurrentHashMap.newKeySet();

  /** The broker's modules, each with its name and path. */
  final List<JsonNode> modules = new CopyOnWriteArrayList<>();

  volatile JsonNode configuration = Json.object();

  volatile String resources =
      "{'resources':{'version':1,'execution':{'R_lite':[{'rank':'0-3','children':{'core':'0-1'}}],'nodelist':['node[0-3]']}},'up':'0-3'}";
  volatile boolean kvsIsFull;
  int submitFlags;
  @Nullable Daemon daemon;
  private final Path root;

  ScriptedFlux(Path root) throws IOException {
    this.root = root;
    dir = new StateDirectory(root.resolve("state"));
    broker = new ScriptedBroker(root.resolve("local"));
    broker.answer(
        "attr.get",
        asked -> Json.object().put("value", attributes.get(asked.path("name").asText())));
    broker.answer("config.get", unused -> configuration);
    broker.answer("resource.acquire", unused -> json(resources));
    broker.answer("resource.journal", unused -> json("{'events':[]}"));
    broker.answer("resource.status", unused -> Json.object());
    broker.answer("event.publish", unused -> Json.object());
    broker.answer("job-exec.ping", unused -> null);
    broker.answer("job-exec.expiration", unused -> null);
    broker.answer("job-exec.stats-get", unused -> stats());

    broker.answer("module.list", unused -> Json.object().set("mods", Json.array().addAll(modules)));
    broker.answer("module.remove", this::removeModule);
    broker.answer("module.load", this::loadModule);
    broker.answer("config.reload", unused -> null);
    broker.on("kvs.lookup", this::lookUp);
    broker.on("kvs.commit", this::commit);
  }

  static JsonNode json(String singleQuoted) {
    return Json.parse(singleQuoted.replace('\'', '"'));
  }

  static String decoded(JsonNode base64) {
    return new String(Base64.getDecoder().decode(base64.asText()), UTF_8);
  }

  private JsonNode loadModule(JsonNode request) {
    String path = request.path("path").asText();
    modules.add(Json.object().put("name", path.replaceAll(".*/|\\.py$", "")).put("path", path));
    return Json.object();
  }

  private JsonNode removeModule(JsonNode request) {
    modules.removeIf(module -> module.path("name").equals(request.path("name")));
    return Json.object();
  }

  private JsonNode stats() {
    ObjectNode stats = Json.object();
    ObjectNode jobs = stats.putObject("jobs");
    executing.forEach(id -> jobs.putObject(id.toString()).put("running", 1));
    return stats;
  }

  private void lookUp(Message request) {
    String key = request.json().path("key").asText();
    if (request.json().path("flags").asInt() == 1) {
      ObjectNode listing = Json.object();
      ObjectNode names = listing.putObject("val").putObject("data");
      kvs.keySet().stream()
          .filter(other -> other.startsWith(key + "."))
          .forEach(other -> names.putObject(other.substring(key.length() + 1).split("\\.", 2)[0]));
      broker.send(request.response(listing));
      return;
    }
    if (request.json().path("flags").asInt() == 16) {
      Map<String, String> below = new TreeMap<>(kvs).subMap(key + ".", key + "/");
      broker.send(request.response(Json.object().put("val", below.toString())));
      return;
    }
    String value = kvs.get(key);
    ObjectNode found = Json.object();
    found
        .putObject("val")
        .put("data", Base64.getEncoder().encodeToString(("" + value).getBytes(UTF_8)));
    broker.send(value == null ? request.error(Errno.ENOENT, null) : request.response(found));
  }

  private void commit(Message request) {
    if (kvsIsFull) {
      broker.send(request.error(Errno.ENOSPC, "No space left on device"));
      return;
    }
    request.json().path("ops").forEach(op -> apply(op, kvs));
    broker.send(request.response(Json.object()));
  }

  static void apply(JsonNode op, Map<String, String> kvs) {
    String key = op.path("key").asText();
    if (op.path("dirent").isNull()) {
      kvs.keySet().removeIf(other -> other.startsWith(key + "."));
    } else {
      kvs.merge(
          key,
          decoded(op.at("/dirent/data")),
          (old, text) -> op.path("flags").asInt() == 32 ? old + text : text);
    }
  }

  /** Starts the daemon, after stopping one that runs. */
  void start(@Nullable String toml) throws IOException {
    stop();
    Path file = toml == null ? null : Files.writeString(root.resolve("site.toml"), toml);
    daemon = Daemon.start(dir, new Daemon.Options(file, false, null, broker.socket(), null));
  }

  void stop() {
    if (daemon != null) {
      daemon.close();
      daemon = null;
    }
  }

  /** Ends the relay, and with it the address of job-exec's responses. */
  void loseRelay() throws IOException {
    stop();
    broker.hangUp();
    eventually().until(() -> Files.notExists(dir.relay()));
  }

  void killRelay() throws IOException {
    Matcher logged =
        Pattern.compile("Process (\\d+)").matcher(Files.readString(Path.of(dir.relay() + ".log")));
    ProcessHandle relay =
        logged
            .results()
            .findFirst()
            .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid.group(1))))
            .orElseThrow();
    relay.destroyForcibly();
    relay.onExit().join();
  }

  /** Ends the broker's run. The next start is of a new one, with the same KVS. */
  void restartFlux() throws IOException {
    loseRelay();
    attributes.merge("broker.starttime", "1", String::concat);
  }

  static ConditionFactory eventually() {
    return await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(30));
  }

  /** Does what job-ingest does, and returns the request. */
  Message ingest(JobId id, long userid, ObjectNode jobspec) {
    kvs.put(Kvs.directoryOf(id) + ".J", JobspecEnvelope.wrap(Json.bytes(jobspec), userid));
    return announce(id, userid, jobspec);
  }

  Message announce(JobId id, long userid, ObjectNode jobspec) {
    ObjectNode redacted = jobspec.deepCopy();
    redacted.withObject("/attributes/system").remove("environment");
    ObjectNode batch = Json.object();
    ObjectNode job = batch.putArray("jobs").addObject().put("id", id.value()).put("userid", userid);
    job.put("urgency", 16).put("flags", submitFlags).set("jobspec", redacted);
    return broker.owner("job-ingest").request("job-manager.submit", batch);
  }

  /** Answers a {@code job-exec.start} as job-exec does. */
  void respond(Message start, String type, String data) {
    ObjectNode response = Json.object().put("type", type).set("id", start.json().get("id"));
    broker.send(start.response(response.set("data", json(data))));
  }

  List<JsonNode> eventlog(JobId id) {
    return Kvs.entriesOf(kvs.getOrDefault(Kvs.directoryOf(id) + ".eventlog", ""));
  }

  /** The names in a job's eventlog in the KVS, once it has this one. */
  String eventsUntil(JobId id, String name) {
    return String.join(
        " ",
        eventually()
            .until(
                () -> eventlog(id).stream().map(entry -> entry.path("name").asText()).toList(),
                names -> names.contains(name)));
  }

  long count(String topic) {
    return broker.received().stream()
        .filter(message -> message.isRequest() && message.topic().equals(topic))
        .count();
  }

  @Override
  public void close() throws IOException {
    stop();
    broker.close();
    eventually().until(() -> Files.notExists(dir.relay()));
  }
}
