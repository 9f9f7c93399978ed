package dev.daybook.backend.attached.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.core.TreeNode;
import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.attached.relay.Relay;
import dev.daybook.backend.attached.relay.RelayProtocol;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Outages;
import dev.daybook.backend.rpc.ResponseStream;
import dev.daybook.backend.rpc.Router;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.FrameReader;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import java.io.File;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One relay, whose classes are deleted once it runs, serves each test's daemons in turn. */
@Timeout(60)
class RelayTest {
  private static StateDirectory dir;
  private static ScriptedBroker broker;
  private static long relayPid;

  private BrokerLink link;
  private BlockingQueue<Call> calls;

  @BeforeAll
  static void startRelay(@TempDir Path root) throws Exception {
    dir = new StateDirectory(root);
    broker = new ScriptedBroker(root.resolve("local"));
    broker.answer("broker.ping", body -> null);
    Path copies = Files.createDirectory(root.resolve("classes"));
    List<String> classPath = new ArrayList<>();
    for (Class<?> type :
        List.of(
            Relay.class, Message.class, FormatException.class, JsonNode.class, TreeNode.class)) {
      Path copy = copies.resolve(type.getSimpleName());
      run(
          "cp",
          "-r",
          Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString(),
          copy.toString());
      classPath.add(copy.toString());
    }
    try (BrokerLink first =
        BrokerLink.open(
            new RelayLauncher(
                dir.relay(), broker.socket(), String.join(File.pathSeparator, classPath)))) {
      assertThat(first.isResumed()).isFalse();
      relayPid = first.relayPid();
      run("rm", "-r", copies.toString());
      first.call("broker.ping", null).join();
    }
  }

  @AfterAll
  static void theRelayEndsWithItsBroker() throws IOException {
    try (BrokerLink last = BrokerLink.open(dir, broker.socket())) {
      assertThat(last.relayPid()).isEqualTo(relayPid);
      CompletableFuture<JsonNode> unanswered = last.call("kvs.last", null);
      broker.awaitRequest("kvs.last");
      broker.close();
      last.lost().join();
      assertThatThrownBy(unanswered::join).hasMessageContaining("lost the connection");
    }
    await().until(() -> ProcessHandle.of(relayPid).isEmpty());
    assertThat(dir.relay()).doesNotExist();
  }

  @BeforeEach
  void startDaemon() throws IOException {
    link = BrokerLink.open(dir, broker.socket());
    calls = new LinkedBlockingQueue<>();
    Router router = new Router(new Outages());
    router.addStream("test.held", calls::add);
    router.add("test.echo", call -> call.reply(call.request().json()));
    link.serve("test", router).join();
  }

  @AfterEach
  void stopDaemon() {
    link.call("broker.ping", null).join();
    link.close();
  }

  private void restart() throws IOException {
    stopDaemon();
    startDaemon();
  }

  private static void run(String... command) throws Exception {
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
  }

  private static JsonNode number(int n) {
    return Json.object().put("n", n);
  }

  private static void on(Call call, Runnable work) {
    call.when(CompletableFuture.completedFuture(true), unused -> work.run());
  }

  private static long responsesTo(Message request) {
    return broker.received().stream()
        .filter(m -> m.isResponse() && m.matchtag() == request.matchtag())
        .count();
  }

  @Test
  void fluxSeesOneConnectionAndOnlyItsOwnerTheRelay() throws IOException {
    restart();

    assertThat(link.isResumed()).isTrue();
    assertThat(broker.connections()).isEqualTo(1);
    for (Path file : List.of(dir.relay(), Path.of(dir.relay() + ".log"))) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .endsWith("------");
    }
    String session = Files.readString(Path.of("/proc/" + relayPid + "/stat")).split(" ", -1)[5];
    assertThat(session).isEqualTo(Long.toString(relayPid));
  }

  @Test
  void unansweredRequestsComeAgainInOrderAndAnsweredOnesDoNot() throws Exception {
    ScriptedBroker.Sender client = broker.owner("client");
    Message answered = client.request("test.held", number(1));
    Message inFlight = client.request("test.held", number(2));
    Call first = calls.take();
    on(first, first::acknowledge);
    broker.awaitResponse(answered);
    stopDaemon();
    Message inOutage = client.request("test.held", number(3));
    startDaemon();

    for (Message request : List.of(inFlight, inOutage)) {
      Call again = calls.take();
      assertThat(again.request().json()).isEqualTo(request.json());
      on(again, again::acknowledge);
      assertThat(broker.awaitResponse(request).errnum()).isZero();
    }
    assertThat(responsesTo(answered)).isEqualTo(1);
  }

  @Test
  void aDaemonKilledInMidResponseHasNotAnswered() throws Exception {
    stopDaemon();
    Message request = broker.owner("client").request("test.echo", number(7));
    try (SocketChannel doomed = SocketChannel.open(UnixDomainSocketAddress.of(dir.relay()))) {
      doomed.write(
          ByteBuffer.wrap(Frames.encode(Message.control(RelayProtocol.ATTACH, List.of()))));
      byte[] response = Frames.encode(firstRequest(doomed).response(number(0)));
      doomed.write(ByteBuffer.wrap(response, 0, response.length - 1));
    }
    startDaemon();

    assertThat(broker.awaitResponse(request).result()).isEqualTo(number(7));
  }

  private static Message firstRequest(SocketChannel relay) throws IOException {
    List<Message> requests = new ArrayList<>();
    FrameReader reader =
        new FrameReader(
            new FrameReader.Listener() {
              @Override
              public void received(Message message) {
                if (message.isRequest()) {
                  requests.add(message);
                }
              }

              @Override
              public void unreadable(Message remains, int errnum, String why) {
                throw new AssertionError(why);
              }
            });
    for (ByteBuffer oneByte = ByteBuffer.allocate(1);
        requests.isEmpty();
        reader.read(oneByte.flip())) {
      assertThat(relay.read(oneByte.clear())).isPositive();
    }
    return requests.get(0);
  }

  @Test
  void aStreamGoesOnFromItsLastResponseUntilItsSenderLeaves() throws Exception {
    ScriptedBroker.Sender client = broker.owner("consumer");
    Message stream = client.stream("test.held", null);
    Call first = calls.take();
    assertThat(first.resumesAfter()).isEmpty();
    Queue<JsonNode> items = new ArrayDeque<>(List.of(number(1), number(2)));
    on(first, () -> first.stream(endless(items)));
    broker.awaitResponse(stream);
    broker.awaitResponse(stream);
    restart();
    assertThat(calls.take().resumesAfter()).contains(number(2));

    // Killed again after it heard of the leaving, but before the stream had begun and could end.
    client.tell("test.disconnect", null);
    client.call("test.echo", null);
    restart();
    Call last = calls.take();
    assertThat(last.resumesAfter()).contains(number(2));
    on(last, () -> last.linger(() -> {}));
    assertThat(broker.awaitResponse(stream).errnum()).isEqualTo(Errno.ENODATA);

    restart();
    client.call("test.echo", null);
    assertThat(calls).isEmpty();
  }

  private static ResponseStream endless(Queue<JsonNode> items) {
    return new ResponseStream() {
      @Override
      public @Nullable JsonNode poll() {
        return items.poll();
      }

      @Override
      public boolean isFinished() {
        return false;
      }
    };
  }

  @Test
  void untaggedResponsesAreKeptUntilTheyAreHandled() throws Exception {
    BlockingQueue<JsonNode> seen = new LinkedBlockingQueue<>();
    link.onUntagged(
        response -> {
          seen.add(response.json());
          return response.json().equals(number(1))
              ? CompletableFuture.completedFuture(true)
              : new CompletableFuture<>();
        });
    link.sendUntagged("job-exec.start", number(0));
    Message start = broker.awaitRequest("job-exec.start");
    broker.send(start.response(number(1)));
    broker.send(start.response(number(2)));
    assertThat(List.of(seen.take(), seen.take())).containsExactly(number(1), number(2));
    stopDaemon();
    broker.send(start.response(number(9)).from(5001, Message.ROLE_USER));
    broker.send(start.response(number(3)));
    startDaemon();

    link.onUntagged(response -> CompletableFuture.completedFuture(seen.add(response.json())));
    assertThat(List.of(seen.take(), seen.take())).containsExactly(number(2), number(3));
  }

  @Test
  void aDeadDaemonsAnswersAreDroppedAndOnlyItsHarmlessStreamsEnded() throws IOException {
    link.stream(Broker.ANY_RANK, "resource.acquire", null, response -> {});
    link.stream(2, "rexec.exec", null, response -> {});
    link.stream(Broker.ANY_RANK, "job-exec.watch", null, response -> {});
    CompletableFuture<JsonNode> abandoned = link.call("kvs.commit", null);
    Message old = broker.awaitRequest("kvs.commit");
    restart();
    CompletableFuture<JsonNode> fresh = link.call("kvs.commit", null);
    Message current = broker.awaitRequest("kvs.commit");
    broker.send(old.response(number(1)));
    broker.send(current.response(number(2)));

    assertThat(abandoned).isCompletedExceptionally();
    assertThat(fresh.join()).isEqualTo(number(2));
    assertThat(current.matchtag() / RelayProtocol.MATCHTAGS)
        .isNotEqualTo(old.matchtag() / RelayProtocol.MATCHTAGS);
    assertThat(broker.received())
        .filteredOn(Message::isDisconnection)
        .extracting(Message::topic)
        .containsExactly("resource.disconnect");
  }

  @Test
  void aServiceThatAnotherHoldsIsRefusedEvenOnAResumedLink() {
    broker.takeService("stock");

    assertThatThrownBy(link.serve("stock", new Router(new Outages()))::join)
        .hasMessageContaining("already exists");
  }

  @Test
  void aRelayOfAnotherInstanceIsLeftAlone(@TempDir Path elsewhere) throws IOException {
    stopDaemon();
    try (ScriptedBroker other = new ScriptedBroker(elsewhere.resolve("local"))) {
      assertThatThrownBy(() -> BrokerLink.open(dir, other.socket()))
          .hasMessageContaining("process " + relayPid + ", holds another Flux instance");
    }
    startDaemon();
  }

  @Test
  void aRelayOfAnUnknownVersionIsRefused() {
    Message hello = Message.control(RelayProtocol.HELLO, List.of("2", "77"));

    assertThatThrownBy(() -> RelayGreeting.of(hello, broker.socket()))
        .hasMessageContaining("speaks version 2")
        .hasMessageContaining("kill process 77");
  }

  @Test
  void badRequestsAreRefusedWithoutADaemon() throws IOException {
    stopDaemon();
    Message overlong = broker.guest("ann", 5001).call("test." + "x".repeat(5000), null);
    startDaemon();

    assertThat(overlong.errnum()).isEqualTo(Errno.EPROTO);
  }

  @Test
  void aKilledRelayIsReplacedAndAMissingBrokerNamed(@TempDir Path root) throws IOException {
    StateDirectory own = new StateDirectory(root);
    Path socket = root.resolve("local");
    assertThatThrownBy(() -> BrokerLink.open(own, socket))
        .hasMessageStartingWith(
            "the relay could not start: cannot connect to the Flux broker at " + socket);

    try (ScriptedBroker other = new ScriptedBroker(socket);
        BrokerLink first = BrokerLink.open(own, other.socket())) {
      ProcessHandle.of(first.relayPid()).orElseThrow().destroyForcibly();
      first.lost().join();
      try (BrokerLink second = BrokerLink.open(own, socket)) {
        assertThat(second.isResumed()).isFalse();
        assertThat(other.connections()).isEqualTo(2);
      }
    }
  }
}
