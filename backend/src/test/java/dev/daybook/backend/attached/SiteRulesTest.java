package dev.daybook.backend.attached;

import static dev.daybook.backend.attached.ScriptedFlux.OWNER;
import static dev.daybook.backend.attached.ScriptedFlux.eventually;
import static dev.daybook.backend.attached.ScriptedFlux.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.attached.broker.ScriptedBroker;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Flux's configuration is enforced, and a change to it is taken or refused whole. */
class SiteRulesTest extends AttachedFixture {
  private static final String ONE_NODE = "{'policy':{'limits':{'job-size':{'max':{'nnodes':1}}}}}";

  @Test
  void fluxsLimitsHoldBesideAFileOfOursUntilAReloadLiftsThem() throws IOException {
    flux.configuration = json(ONE_NODE);
    flux.start("[scheduler]\npolicy = 'fcfs'");
    Message running = run(FIRST, nodes(1));
    assertThat(errorsOf(flux.ingest(SECOND, OWNER, nodes(2))).toString()).contains("limit of 1");

    offer("{}").result();

    run(THIRD, nodes(2));
    finish(running);
    assertThat(flux.eventsUntil(FIRST, "clean")).isEqualTo(STARTED + " finish release free clean");
  }

  @Test
  void theValidatorKnowsOfAQueueAsSoonAsItIsConfigured() throws IOException {
    flux.start(null);
    String job = Json.text(Json.object().set("jobspec", in("new", nodes(1))));
    assertThat(refusal(ask("feasibility.check", job))).contains("not a valid queue");

    offer("{'queues':{'new':{}}}").result();

    assertThat(ask("feasibility.check", job).errnum()).isZero();
  }

  @Test
  void aRefusedOrLateOfferChangesNothing() throws IOException {
    flux.configuration = json(ONE_NODE);
    flux.start("[scheduler]\npolicy = 'fcfs'");

    assertThat(refusal(offer("{'daybook':{'scheduler':{'policy':'easy'}}}")))
        .contains("scheduler.policy");
    assertThat(refusal(ask("daybook.config-offer", "{'config':{},'expires':1}")))
        .contains("too slow");
    assertThat(
            flux.broker
                .guest("guest", 5)
                .call("daybook.config-offer", json("{'config':{},'expires':9e9}"))
                .errnum())
        .isEqualTo(Errno.EPERM);

    assertThat(errorsOf(flux.ingest(FIRST, OWNER, nodes(2))).toString()).contains("limit of 1");
  }

  @Test
  void privateModeHidesOthersJobsFromAllButAdmins() throws IOException {
    ScriptedBroker.Sender guest = flux.broker.guest("guest", 5);
    flux.start(null);
    run(FIRST, nodes(1));
    assertThat(jobsSeenBy(guest)).hasSize(1);

    offer("{'access':{'private-mode':true}}").result();

    assertThat(jobsSeenBy(guest)).isEmpty();
    assertThat(jobsSeenBy(flux.broker.admin("operator", 6))).hasSize(1);
    assertThat(guest.call("job-manager.stats-get", null).errnum()).isEqualTo(Errno.EPERM);
  }

  @Test
  void aPluginOfFluxsCanBeLoadedUntilFluxRestarts() throws IOException {
    flux.start(null);
    assertThat(refusal(ask("job-manager.jobtap", "{'load':'site.so'}"))).contains("site.so");
    ask("job-manager.jobtap", "{'load':'submit-hold.so'}").result();
    flux.start(null);

    assertThat(errorsOf(flux.ingest(FIRST, OWNER, nodes(1)))).isEmpty();
    flux.eventsUntil(FIRST, "urgency");
    assertThat(context(FIRST, "urgency").path("urgency").asInt(-1)).isZero();

    flux.restartFlux();
    flux.start(null);
    run(SECOND, nodes(1));
  }

  @Test
  void housekeepingIsListedAndExplainsAWaitUntilItsLastRankEnds() throws IOException {
    flux.configuration =
        json("{'exec':{'imp':'/imp'},'job-manager':{'housekeeping':{'release-after':'0'}}}");
    flux.broker.answer("rexec.exec", unused -> Json.object());
    flux.start(null);
    finish(run(FIRST, nodes(2)));
    flux.eventsUntil(FIRST, "clean");
    assertThat(errorsOf(flux.ingest(SECOND, OWNER, nodes(4)))).isEmpty();
    Message one = flux.broker.awaitRequest("rexec.wait");
    Message other = flux.broker.awaitRequest("rexec.wait");

    flux.broker.send(one.response(json("{'status':0}")));

    String held = "/housekeeping/running/" + FIRST.f58Plain() + "/allocated";
    eventually()
        .pollInSameThread()
        .until(
            () ->
                ask("job-manager.stats-get", "{}")
                    .result()
                    .at(held)
                    .asText()
                    .equals("" + other.nodeid()));
    assertThat(ask("daybook.why", "{'id':" + SECOND.value() + "}").result().toString())
        .contains("housekeeping holds node" + other.nodeid());
    flux.broker.send(other.response(json("{'status':0}")));
    flux.eventsUntil(SECOND, "alloc");
  }

  @Test
  void aShutdownSkipsTheEpilog() throws IOException {
    flux.configuration = json("{'job-manager':{'epilog':{'command':['e']}}}");
    flux.start(null);
    Message start = run(FIRST, nodes(1));

    flux.broker.send(
        flux.broker.awaitRequest("state-machine.monitor").response(json("{'state':9}")));
    ask("job-manager.getinfo", "{}").result();
    finish(start);

    assertThat(flux.eventsUntil(FIRST, "clean")).isEqualTo(STARTED + " finish release free clean");
  }

  private Message offer(String configuration) {
    return ask("daybook.config-offer", "{'expires':9e9,'config':" + configuration + "}");
  }

  private static String refusal(Message response) {
    return catchThrowable(response::result).getMessage();
  }

  private static JsonNode jobsSeenBy(ScriptedBroker.Sender sender) {
    return sender
        .call("daybook.job-list.list", json("{'max_entries':0,'attrs':[]}"))
        .result()
        .required("jobs");
  }
}
