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
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The daemon answers in place of Flux's job-list, by way of a module that has that name. */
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

    assertThat(ask("daybook.job-list.list", "{'attrs':['ntasks']}").result().path("jobs"))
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

    assertThat(ask("daybook.job-list.job-stats", "{}").result().path("queues"))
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

    Message request =
        flux.broker.owner("admin").stream("daybook.job-list.list", json("{'attrs':['all']}"));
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

    Message request =
        flux.broker.owner("admin").stream("daybook.job-list.list", json("{'attrs':[]}"));

    assertThat(flux.broker.awaitResponse(request).errnum()).isEqualTo(Errno.ENODATA);
    assertThat(ask("daybook.job-list.list-id", "{'id':1234,'attrs':[]}").errorText())
        .isEqualTo("No such file or directory");
  }

  @Test
  void fluxsModuleGivesWayAtAStartAndOursStaysThroughTheNext() throws IOException {
    flux.modules.add(json("{'name':'job-list','path':'/usr/lib/flux/modules/job-list.so'}"));
    flux.start(null);
    flux.start(null);

    assertThat(flux.modules)
        .map(module -> Path.of(module.path("path").asText()))
        .containsExactlyInAnyOrder(
            flux.dir.root().resolve("job-list.py"),
            flux.dir.root().resolve("job-manager-daybook.py"));
    assertThat(flux.count("module.load")).isEqualTo(2);
  }

  @Test
  void theSitesLimitOnComparisonsBoundsAListing() throws IOException {
    flux.configuration = json("{'job-list':{'max_comparisons':2}}");
    flux.start(null);
    List.of(FIRST, SECOND, THIRD).forEach(id -> submit(id, nodes(1)));

    assertThat(ask("daybook.job-list.list", "{'attrs':[]}").errorText())
        .startsWith("Excessive comparisons");
    assertThat(ask("daybook.job-list.list", "{'attrs':[],'max_entries':2}").result().path("jobs"))
        .hasSize(2);
  }

  @Test
  void aMalformedRequestHasFluxsErrorNumberAndTheWordsThatScriptsLookFor() throws IOException {
    flux.start(null);

    assertRefused("list", "{'attrs':5}", Errno.EPROTO, "invalid payload: attrs must be an array");
    assertRefused("list", "{'attrs':[],'since':-1}", Errno.EPROTO, "invalid payload: since");
    assertRefused(
        "list", "{'attrs':[],'max_entries':-1}", Errno.EPROTO, "invalid payload: max_entries");
    assertRefused(
        "list", "{'attrs':[],'constraint':{'ranks':[3]}}", Errno.EPROTO, "value must be a string");
    assertRefused("list", "{'attrs':[5]}", Errno.EINVAL, "attr has no string value");
    assertRefused(
        "list-id", "{'id':1,'attrs':['foo']}", Errno.EINVAL, "foo is not a valid attribute");
    assertRefused("list-id", "{'attrs':[]}", Errno.EPROTO, "invalid payload: id");
  }

  @Test
  void theModulesStatisticsCountThoseWhoWaitForAJob() throws IOException {
    flux.start(null);
    Message start = run(FIRST, nodes(1));
    Message request =
        flux.broker
            .owner("user")
            .request(
                "daybook.job-list.list-id",
                json("{'attrs':[],'state':64,'id':" + FIRST.value() + "}"));
    ScriptedFlux.eventually().until(() -> waits() == 1);

    finish(start);

    flux.broker.awaitResponse(request).result();
    assertThat(waits()).isZero();
  }

  private int waits() {
    return ask("daybook.job-list.stats-get", "{}").result().requiredAt("/idsync/waits").asInt();
  }

  private void assertRefused(String method, String body, int errnum, String words) {
    Message response = ask("daybook.job-list." + method, body);
    assertThat(response.errnum()).as(body).isEqualTo(errnum);
    assertThat(response.errorText()).contains(words);
  }

  private void submit(JobId id, ObjectNode jobspec) {
    assertThat(errorsOf(flux.ingest(id, OWNER, jobspec))).isEmpty();
  }

  private List<JobId> listed(String keys) {
    return ask("daybook.job-list.list", "{'max_entries':0,'attrs':[]," + keys + "}")
        .result()
        .path("jobs")
        .valueStream()
        .map(job -> new JobId(job.path("id").asLong()))
        .sorted()
        .toList();
  }
}
