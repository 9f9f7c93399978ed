package dev.daybook.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(20)
class ClientTest {
  @TempDir Path state;
  private SocketChannel server;

  private ServerSocketChannel listen() throws IOException {
    return ServerSocketChannel.open(StandardProtocolFamily.UNIX)
        .bind(UnixDomainSocketAddress.of(state.resolve("socket")));
  }

  /** The test plays the server, and queues its answers before the client asks. */
  private Client connect(int admission) throws IOException {
    try (var listener = listen()) {
      var client = CompletableFuture.supplyAsync(() -> Client.connect(state.resolve("socket")));
      server = listener.accept();
      server.write(ByteBuffer.wrap(new byte[] {(byte) admission}));
      return client.join();
    }
  }

  private void send(Message message) throws IOException {
    server.write(ByteBuffer.wrap(Frames.encode(message)));
  }

  private static Message request(int matchtag) {
    return Message.request("topic", null, matchtag, false);
  }

  private static JsonNode body(int n) {
    return Json.object().put("n", n);
  }

  @Test
  void aCallReturnsItsAnswerOrThrowsItsRefusal() throws IOException {
    try (Client client = connect(0)) {
      JsonNode large = Json.object().put("text", "x".repeat(70_000));
      send(request(1).response(large));
      send(request(2).error(Errno.EINVAL, "no such queue"));
      send(request(3).error(Errno.ENOENT, null));

      assertThat(client.call("topic", null)).isEqualTo(large);
      assertThatThrownBy(() -> client.call("topic", null)).hasMessage("no such queue");
      assertThatThrownBy(() -> client.call("topic", null))
          .isInstanceOfSatisfying(
              RefusedException.class, e -> assertThat(e.errnum()).isEqualTo(Errno.ENOENT))
          .hasMessage("not found");
    }
  }

  @Test
  void aPipelineSendsNoMoreThanItsWindowAndKeepsAnswersFromBeforeALoss() throws IOException {
    List<Integer> answered = new ArrayList<>();
    try (Client client = connect(0)) {
      send(request(2).response(null));
      server.shutdownOutput();
      List<Integer> items = IntStream.range(0, 10).boxed().toList();

      assertThatThrownBy(
              () -> client.pipeline("topic", items, 3, ClientTest::body, (n, a) -> answered.add(n)))
          .isInstanceOf(ConnectionException.class)
          .hasMessageStartingWith("lost the connection to the backend at " + state);
    }
    int requestBytes = Frames.encode(Message.request("topic", body(0), 1, false)).length;
    assertThat(answered).containsExactly(1);
    assertThat(Channels.newInputStream(server).readAllBytes()).hasSize((3 + 1) * requestBytes);
  }

  @Test
  void streamsThatAreOpenTogetherEachGetTheirOwnItems() throws IOException {
    try (Client client = connect(0)) {
      send(request(2).response(body(20)));
      send(request(1).response(body(10)));
      send(request(2).error(Errno.ENODATA, null));
      send(request(1).error(Errno.EIO, null));
      List<Message> first = new ArrayList<>();
      List<JsonNode> second = new ArrayList<>();

      client.subscribe("topic", null, first::add);
      client.stream("topic", null, second::add);
      client.awaitAtMost(0);

      assertThat(first).extracting(Message::errnum).containsExactly(0, Errno.EIO);
      assertThat(second).containsExactly(body(20));
    }
  }

  @Test
  void aUserWhoIsNotAdmittedIsToldSo() {
    assertThatThrownBy(() -> connect(Errno.EPERM)).hasMessageContaining("does not admit this user");
  }

  @Test
  void aMissingOrAbandonedSocketSaysHowToStartABackend() throws IOException {
    String advice = "no backend at " + state + "; start one with daybook serve";
    assertThatThrownBy(() -> Client.connect(state.resolve("socket"))).hasMessage(advice);

    listen().close();
    assertThatThrownBy(() -> Client.connect(state.resolve("socket"))).hasMessage(advice);
  }

  @Test
  void aPathTooLongForASocketSaysSo() {
    assertThatThrownBy(() -> Client.connect(state.resolve("x".repeat(107))))
        .hasMessageEndingWith("choose a shorter state directory");
  }
}
