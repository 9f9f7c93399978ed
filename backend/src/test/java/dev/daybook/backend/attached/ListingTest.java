package dev.daybook.backend.attached;

import static dev.daybook.backend.attached.ScriptedFlux.OWNER;
import static dev.daybook.backend.attached.ScriptedFlux.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The daemon answers in place of Flux's job-list. */
class ListingTest extends AttachedFixture {
  @Test
  void aQueuesNameStandsForItsVirtualQueuesInEitherFormOfRequest() throws IOException {
    flux.configuration = json("{'queues':{'batch':{},'quick':{'parent':'batch'},'other':{}}}");
    flux.start(null);
    submit(FIRST, in("batch", nodes(1)));
    submit(SECOND, in("quick", nodes(1)));
    submit(THIRD, in("other", nodes(1)));

    assertThat(listed("'constraint':{'queue':['batch']}")).containsExactly(FIRST, SECOND);
    assertThat(listed("'constraint':{'queue':['quick']}")).containsExactly(SECOND);
    assertThat(listed("'userid':-1,'states':0,'results':0,'queue':'batch'"))
        .containsExactly(FIRST, SECOND);
    assertThat(listed("'userid':-1,'states':64,'results':0")).isEmpty();
  }

  @Test
  void tasksForEachCoreAreCountedOnceTheNodesAreKnown() throws IOException {
    flux.start(null);
    ObjectNode perCore = nodes(4);
    perCore
        .withObject("/attributes/system/shell/options/per-resource")
        .put("type", "core")
        .put("count", 3);
    run(FIRST, perCore);
    submit(SECOND, perCore);

    assertThat(ask("job-list.list", "{'attrs':['ntasks']}").result().path("jobs"))
        .map(job -> job.path("ntasks").asText("unknown"))
        .containsExactly("unknown", "24");
  }

  @Test
  void purgedJobsAreCountedForTheirQueue() throws IOException {
    flux.configuration = json("{'queues':{'batch':{},'other':{}}}");
    flux.start(null);
    submit(FIRST, in("other", nodes(1)));
    ask("job-manager.raise", "{'type':'cancel','severity':0,'id':" + FIRST.value() + "}").result();
    flux.eventsUntil(FIRST, "clean");

    ask("job-manager.purge", "{'num_limit':0,'force':true}").result();

    assertThat(ask("job-list.job-stats", "{}").result().path("queues"))
        .map(queue -> queue.path("name").asText() + " " + queue.path("inactive_purged"))
        .containsExactly("batch 0", "other 1");
  }

  @Test
  void aLongListingComesInFewResponsesAndHasEachJobOnce() throws IOException {
    flux.start(null);
    ask("job-manager.queue-start", "{'start':false}").result();
    List<Long> ids = LongStream.rangeClosed(1, 400).map(number -> number << 24).boxed().toList();
    ids.stream()
        .map(id -> flux.ingest(new JobId(id), OWNER, nodes(1)))
        .toList()
        .forEach(this::errorsOf);

    Message request = flux.broker.owner("admin").stream("job-list.list", json("{'attrs':['all']}"));
    List<JsonNode> responses =
        Stream.generate(() -> flux.broker.awaitResponse(request))
            .takeWhile(response -> response.errnum() == 0)
            .map(Message::json)
            .toList();

    assertThat(responses)
        .hasSizeBetween(2, 10)
        .filteredOn(json -> json.has("version"))
        .containsExactly(responses.get(0));
    assertThat(responses.stream().flatMap(json -> json.path("jobs").valueStream()))
        .map(job -> job.path("id").asLong())
        .containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  void whatIsNotThereIsAnsweredAsFluxsModuleAnswersIt() throws IOException {
    flux.start(null);

    Message request = flux.broker.owner("admin").stream("job-list.list", json("{'attrs':[]}"));

    assertThat(flux.broker.awaitResponse(request).errnum()).isEqualTo(Errno.ENODATA);
    assertThat(ask("job-list.list-id", "{'id':1234,'attrs':[]}").errorText())
        .isEqualTo("No such file or directory");
  }

  private void submit(JobId id, ObjectNode jobspec) {
    assertThat(errorsOf(flux.ingest(id, OWNER, jobspec))).isEmpty();
  }

  private List<JobId> listed(String keys) {
    return ask("job-list.list", "{'max_entries':0,'attrs':[]," + keys + "}")
        .result()
        .path("jobs")
        .valueStream()
        .map(job -> new JobId(job.path("id").asLong()))
        .sorted()
        .toList();
  }
}
