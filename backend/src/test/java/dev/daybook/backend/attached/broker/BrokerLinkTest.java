package dev.daybook.backend.attached.broker;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.rpc.Outages;
import dev.daybook.backend.rpc.Router;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.Message;
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BrokerLinkTest {
  private static ScriptedBroker broker;
  private static BrokerLink link;

  @BeforeAll
  static void attach(@TempDir Path dir) throws IOException {
    broker = new ScriptedBroker(dir.resolve("local"));
    link = BrokerLink.open(new StateDirectory(dir), broker.socket());
    Router router = new Router(new Outages()).openToGuests();
    router.addBulky(
        "test.who",
        call ->
            call.reply(
                Json.object()
                    .put("userid", call.caller().userid())
                    .put("owner", call.caller().isOwner())));
    router.addStream("test.wait", call -> call.linger(() -> {}));
    router.addBulky("test.hold", call -> call.linger(() -> {}));
    router.addStream("test.far", link::forward);
    link.serve("test", router).join();
  }

  @AfterAll
  static void detach() throws IOException {
    link.close();
    broker.close();
  }

  @Test
  void answersFindTheirCallsInAnyOrder() {
    CompletableFuture<JsonNode> first = link.call(3, "kvs.first", null);
    CompletableFuture<JsonNode> second = link.call("kvs.second", null);
    broker.send(broker.awaitRequest("kvs.second").error(Errno.ENOENT, "no such key"));
    Message asked = broker.awaitRequest("kvs.first");
    broker.send(asked.response(Json.object().put("n", 1)));

    assertThat(asked.nodeid()).isEqualTo(3);
    assertThat(first.join().path("n").asInt()).isEqualTo(1);
    assertThat(second.handle((body, failure) -> failure.getCause()).join())
        .isInstanceOf(RefusedException.class)
        .hasMessage("no such key");
  }

  @Test
  void theCallerIsWhomTheBrokerNames() {
    assertThat(broker.guest("ann", 5001).call("test.who", null).result().toString())
        .isEqualTo("{\"userid\":5001,\"owner\":false}");
    assertThat(broker.owner("root").call("test.who", null).result().path("owner").asBoolean())
        .isTrue();
  }

  @Test
  void onlyItsUserOrTheOwnerEndsAStream() {
    Message stream = broker.guest("shared", 5001).stream("test.wait", null);
    ScriptedBroker.Sender other = broker.guest("shared", 5002);
    other.route(stream.cancellation());
    other.tell("test.disconnect", null);
    broker.guest("elsewhere", 5001).route(stream.cancellation());
    other.call("test.who", null);
    assertThat(broker.received())
        .noneMatch(m -> m.isResponse() && m.matchtag() == stream.matchtag());

    broker.guest("shared", 5001).route(stream.cancellation());
    assertThat(broker.awaitResponse(stream).errnum()).isEqualTo(Errno.ENODATA);

    Message next = broker.guest("shared", 5001).stream("test.wait", null);
    broker.owner("shared").tell("test.disconnect", null);
    assertThat(broker.awaitResponse(next).errnum()).isEqualTo(Errno.ENODATA);
  }

  @Test
  void aBadRequestFailsAlone() {
    ScriptedBroker.Sender ann = broker.guest("ann", 5001);
    JsonNode huge = Json.object().put("pad", "x".repeat(Frames.MAX_BYTES));

    assertThat(ann.call("test.who", huge).errnum()).isEqualTo(Errno.EOVERFLOW);
    assertThat(ann.call("test." + "x".repeat(5000), null).errnum()).isEqualTo(Errno.EPROTO);
    assertThat(ann.call("test.unknown", null).errnum()).isEqualTo(Errno.ENOSYS);
    assertThat(ann.call("test.who", null).errnum()).isZero();
  }

  @Test
  void aGuestWhoAsksTooMuchIsRefusedAndOthersAreNot() {
    ScriptedBroker.Sender greedy = broker.guest("greedy", 5003);
    JsonNode large = Json.object().put("pad", "x".repeat(13 << 20));
    Message held = greedy.stream("test.hold", large);

    assertThat(greedy.call("test.who", large).errnum()).isEqualTo(Errno.EAGAIN);
    assertThat(broker.guest("ann", 5001).call("test.who", large).errnum()).isZero();

    greedy.tell("test.disconnect", null);
    broker.awaitResponse(held);
    assertThat(greedy.call("test.who", large).errnum()).isZero();
  }

  @Test
  void aForwardedStreamGoesInItsCallersNameAndIsCancelledWithIt() {
    ScriptedBroker.Sender ann = broker.guest("ann", 5001);
    Message near = ann.stream("test.far", null);
    Message far = broker.awaitRequest("test.far");
    broker.send(far.response(Json.object().put("n", 1)));

    assertThat(far.userid()).isEqualTo(5001);
    assertThat(far.rolemask()).isEqualTo(Message.ROLE_USER);
    assertThat(broker.awaitResponse(near).result().path("n").asInt()).isEqualTo(1);

    ann.route(near.cancellation());
    assertThat(broker.awaitRequest("test.far-cancel").json().path("matchtag").asInt())
        .isEqualTo(far.matchtag());
  }

  @Test
  void aForwardedRefusalKeepsItsErrnum() {
    Message near = broker.owner("root").request("test.far", null);
    broker.send(broker.awaitRequest("test.far").error(Errno.EEXIST, "already drained"));

    Message refusal = broker.awaitResponse(near);
    assertThat(refusal.errnum()).isEqualTo(Errno.EEXIST);
    assertThat(refusal.errorText()).isEqualTo("already drained");
  }
}
