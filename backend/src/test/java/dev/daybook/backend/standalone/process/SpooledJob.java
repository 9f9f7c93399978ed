package dev.daybook.backend.standalone.process;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.host.ProcessUser;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.ResourceSet.Share;
import dev.daybook.statemachine.format.Timestamp;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Builds a launch: one task on one node of two cores, unless told otherwise. */
final class SpooledJob {
  static final JobId ID = new JobId(109488111616L);

  private final ObjectNode jobspec = Json.object().put("version", 1);
  private final ObjectNode task = jobspec.putArray("tasks").addObject().put("slot", "task");
  private long userid = ProcessUser.THIS.userid();
  private int nodes = 1;
  private int slots = 1;
  private Share first = share(0);

  static SpooledJob command(String... words) {
    SpooledJob job = new SpooledJob();
    ArrayNode command = job.task.putArray("command");
    List.of(words).forEach(command::add);
    job.task.putObject("count").put("per_slot", 1);
    return job.variable("PATH", "/usr/bin:/bin");
  }

  static SpooledJob script(String script) {
    return command("sh", "-c", script);
  }

  SpooledJob variable(String name, String value) {
    jobspec.withObject("/attributes/system/environment").put(name, value);
    return this;
  }

  /** Sets something under {@code attributes.system} to JSON, written with single quotes. */
  SpooledJob system(String name, String json) {
    jobspec.withObject("/attributes/system").set(name, json(json));
    return this;
  }

  SpooledJob options(String json) {
    return system("shell", "{'options':" + json + "}");
  }

  SpooledJob megabytes(int count) {
    first = new Share(0, first.host(), first.cores(), first.gpus(), (long) count << 20);
    return this;
  }

  SpooledJob by(long userid) {
    this.userid = userid;
    return this;
  }

  SpooledJob on(int nodes, int slots) {
    this.nodes = nodes;
    this.slots = slots;
    return this;
  }

  SpooledJob firstNode(String host, String cores, String gpus) {
    first = new Share(0, host, IdSet.parse(cores), IdSet.parse(gpus), 0);
    return this;
  }

  private static Share share(int rank) {
    return new Share(rank, "node" + rank, IdSet.parse("0-1"), IdSet.EMPTY, 0);
  }

  SpooledJob total(int tasks) {
    task.putObject("count").put("total", tasks);
    slots = Math.max(slots, tasks);
    return this;
  }

  private static JsonNode json(String singleQuoted) {
    return Json.parse(singleQuoted.replace('\'', '"'));
  }

  Launch launch(String defaultCwd) {
    ObjectNode system = jobspec.withObject("/attributes/system");
    system.put("cwd", system.path("cwd").asText(defaultCwd));
    system.put("duration", 0);
    String slot =
        "{'type':'slot','label':'task','count':"
            + slots
            + ",'with':[{'type':'core','count':1}"
            + (first.memoryBytes() > 0 ? ",{'type':'memory','count':1,'unit':'MB'}" : "")
            + "]}";
    jobspec.putArray("resources").add(json(slot));
    List<Share> shares =
        IntStream.range(0, nodes).mapToObj(n -> n == 0 ? first : share(n)).toList();
    return new Launch(
        ID,
        userid,
        jobspec,
        new ResourceSet(shares, slots, Map.of(), Timestamp.EPOCH, Timestamp.NEVER));
  }
}
