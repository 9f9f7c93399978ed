package dev.daybook.backend.fuzz;

import static dev.daybook.backend.fuzz.Target.ofBytes;
import static dev.daybook.backend.fuzz.Target.ofText;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.protocol.Message;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.statemachine.codec.Decoder;
import dev.daybook.statemachine.codec.Encoder;
import dev.daybook.statemachine.codec.JobspecCodec;
import dev.daybook.statemachine.format.Constraint;
import dev.daybook.statemachine.format.ConstraintQuery;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Sizes;
import dev.daybook.statemachine.format.Times;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import dev.daybook.statemachine.query.JobFilter;
import dev.daybook.statemachine.query.JobListing;
import dev.daybook.statemachine.state.State;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;

/** What users and clients send. What is accepted is also put to use, or written and read back. */
final class Parsers {
  private static final Timestamp NOW = Timestamp.ofSeconds(1_800_000_000);
  private static final State STATE = Decoders.busyCluster().state();

  private static final String R =
      """
      {"version":1,"execution":{"R_lite":[{"rank":"2-3","children":{"core":"0-1","gpu":"0"}}],
      "starttime":1798198772.45,"expiration":0.0,"nslots":4,"nodelist":["n[2-3]"],
      "properties":{"ssd":"3"}}}""";

  private static final String JOBSPEC_JSON =
      """
      {"version":1,"resources":[{"type":"node","count":2,"exclusive":true,"with":[{"type":"slot",
      "count":1,"label":"task","with":[{"type":"core","count":2},{"type":"gpu","count":1}]}]}],
      "tasks":[{"command":["app"],"slot":"task","count":{"per_slot":1}}],
      "attributes":{"user":{"a":[1.5]},"system":{"duration":60.5,"cwd":"/","queue":"q",
      "job":{"name":"n"},"environment":{"A":"b"},"constraints":{"properties":["ssd"]},
      "files":{"script":{"mode":33216,"data":"true","encoding":"utf-8"}},
      "exec":{"test":{"run_duration":"1s"}},"dependencies":[{"scheme":"afterok","value":"f2"}]}}}""";

  private static final String JOBSPEC_YAML =
      """
      version: 1
      resources:
        - type: slot
          count: &n 2
          label: task
          with: [{type: core, count: *n}, {type: memory, count: 0x400}]
      tasks:
        - command: ["app", 'x']
          slot: task
          count: {total: 2}
      attributes:
        user:
          note: |
            text
        system: {duration: 1.5e+3, cwd: !!str /}
      """;

  private static final String CONFIG =
      """
      [resource]
      exclude = "n0"
      [[resource.config]]
      hosts = "n[0-3]"
      cores = "0-7"
      gpus = '0'
      memory = "256G"
      properties = ["gpu"]
      [policy.jobspec.defaults.system]
      queue = "a"
      duration = "1h"
      [queues]
      a = {requires = ["gpu"]}
      b.hosts = "n1"
      [job-manager]
      inactive-num-limit = 1_000
      [journal]
      snapshot-size = "64M"
      [tbon]
      when = [2026-01-02T03:04:05Z, 1.5e3, 0xff, true, "\\u00e9"]
      """;

  private Parsers() {}

  static List<Target> all() {
    return List.of(
        ofText("IDSET", text -> readsBack(text, IdSet::parse, IdSet::toString), "[0-3,5]"),
        ofText("HOSTLIST", Parsers::hostlist, "n[08-11,3]-ib,login1"),
        ofText(
            "JOB_ID",
            text -> readsBack(text, JobId::parse, JobId::toString),
            "ƒuZZybuNNy",
            "12345",
            "0x1f",
            "0000.0001.0002.0003"),
        ofText("DURATION", text -> Fsd.format(Fsd.parse(text)), "1.5h", "2e3ms", "inf"),
        ofText(
            "TIME",
            text ->
                Times.parse(text, NOW, Times.Day.PAST, ZoneId.of("America/Los_Angeles").getRules()),
            "2027-03-14T02:30:00.5+01:00",
            "2027-01-02 03:04",
            "+1h",
            "1800000000.5"),
        ofText("SIZE", text -> Sizes.format(Sizes.parseBytes(text)), "256G", "1.5k"),
        ofBytes(
            "CONSTRAINT",
            input -> select(Json.parse(input)),
            """
            {"and":[{"properties":["^a"]},{"or":[{"hostlist":["n[0-1]"]},{"not":[{"ranks":["1"]}]}]}]}"""),
        ofText(
            "CONSTRAINT_QUERY",
            text -> select(ConstraintQuery.parse(text)),
            "(a|-b) and not host:n[0-1] rank:'1'"),
        ofBytes("R", input -> ResourceSet.fromJson(Json.parse(input)).toJson(), R),
        ofBytes("JOBSPEC_JSON", input -> submit(Json.parse(input)), JOBSPEC_JSON),
        ofBytes("JOBSPEC_YAML", input -> submit(Json.parseYaml(input)), JOBSPEC_YAML),
        ofText("TOML", Cluster::config, CONFIG),
        ofBytes(
            "JOB_FILTER",
            input -> JobListing.select(STATE.jobs(), JobFilter.parse(Json.parse(input)), 0),
            """
            {"or":[{"userid":[0]},{"name":["a"]},{"states":["active",8]},{"results":["failed"]},
            {"not":[{"hostlist":["n[0-1]"]},{"ranks":["1"]}]},{"t_submit":[">=1.5"]}]}"""),
        new Target(
            "FRAME",
            Parsers::answer,
            List.of(Frames.encode(Message.request("a.b", Json.object().put("id", 1), 1, true)))),
        ofText("J", JobspecEnvelope::open, JobspecEnvelope.wrap("{}".getBytes(UTF_8), 1000)));
  }

  private static <T> void readsBack(
      String text, Function<String, T> parse, Function<T, String> print) {
    T value = parse.apply(text);
    assertThat(parse.apply(print.apply(value))).isEqualTo(value);
  }

  /** Under the fuzzer's hooks, printing a long list allocates ten times what it otherwise does. */
  private static void hostlist(String text) {
    if (Hostlist.expand(text).size() <= 10_000) {
      readsBack(text, Hostlist::expand, Hostlist::compress);
    }
  }

  private static void select(JsonNode constraint) {
    Constraint.fromJson(constraint).select(STATE.resources());
  }

  /** A jobspec that is accepted but cannot be replayed would stop every later start. */
  private static void submit(JsonNode document) {
    Jobspec jobspec = Submission.parse(document).jobspec();
    ByteBuffer stored = JobspecCodec.write(new Encoder(256), jobspec).view();
    assertThatNoException().isThrownBy(() -> JobspecCodec.read(new Decoder(stored)).toJson("n", 1));
  }

  private static void answer(byte[] frame) {
    Message message = Frames.decode(ByteBuffer.wrap(frame));
    Frames.encode(message.response(message.json()));
  }
}
