package dev.daybook.backend.attached;

import static dev.daybook.backend.attached.ScriptedFlux.OWNER;
import static dev.daybook.backend.attached.ScriptedFlux.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** What the tests of a daemon on a scripted Flux share. */
abstract class AttachedFixture {
  static final JobId FIRST = new JobId(1L << 24);
  static final JobId SECOND = new JobId(2L << 24);
  static final JobId THIRD = new JobId(3L << 24);
  static final String STARTED = "submit validate depend priority alloc start";
  static final String RELEASE = "{'ranks':'all','final':true}";

  ScriptedFlux flux;

  @BeforeEach
  void listen(@TempDir Path root) throws IOException {
    flux = new ScriptedFlux(root);
  }

  @AfterEach
  void stop() throws IOException {
    flux.close();
  }

  Message run(JobId id, ObjectNode jobspec) {
    assertThat(errorsOf(flux.ingest(id, OWNER, jobspec))).isEmpty();
    Message start = flux.broker.awaitRequest("job-exec.start");
    flux.respond(start, "start", "{}");
    flux.eventsUntil(id, "start");
    return start;
  }

  /** The owner's request, through the broker. */
  Message ask(String topic, String body) {
    return flux.broker.owner("admin").call(topic, json(body));
  }

  boolean isStarted(String queue) {
    return ask("job-manager.queue-status", "{'name':'" + queue + "'}")
        .result()
        .required("start")
        .asBoolean();
  }

  void finish(Message start) {
    flux.respond(start, "finish", "{'status':0}");
    flux.respond(start, "release", RELEASE);
  }

  JsonNode errorsOf(Message submit) {
    return flux.broker.awaitResponse(submit).result().required("errors");
  }

  JsonNode context(JobId id, String name) {
    return flux.eventlog(id).stream()
        .filter(entry -> entry.path("name").asText().equals(name))
        .findFirst()
        .orElseThrow()
        .path("context");
  }

  static ObjectNode in(String queue, ObjectNode jobspec) {
    jobspec.withObject("/attributes/system").put("queue", queue);
    return jobspec;
  }

  static ObjectNode nodes(int count) {
    return (ObjectNode)
        json(
            """
            {'version':1,'tasks':[{'command':['app'],'slot':'task','count':{'per_slot':1}}],
             'resources':[{'type':'node','count':%d,'exclusive':true,'with':[
               {'type':'slot','count':1,'label':'task','with':[{'type':'core','count':1}]}]}],
             'attributes':{'system':{'duration':0,'environment':{'PASSWORD':'hunter2'}}}}"""
                .formatted(count));
  }
}
