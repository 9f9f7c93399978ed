package dev.daybook.backend.rpc;

import static org.assertj.core.api.Assertions.assertThatCode;

import dev.daybook.backend.host.Machine;
import dev.daybook.backend.host.ProcessUser;
import dev.daybook.protocol.Client;
import dev.daybook.scheduler.config.AccessConfig;
import dev.daybook.scheduler.config.Config;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("try") // A server is used through its socket.
class CallTest {
  @Test
  void wakingAStreamAfterTheSocketHasClosedDoesNotHaltTheWaker(@TempDir Path dir)
      throws IOException {
    CompletableFuture<Call> lingering = new CompletableFuture<>();
    Router router = new Router(new Outages());
    router.add(
        "test.linger",
        call -> {
          call.linger(() -> {});
          lingering.complete(call);
        });
    router.add("test.ping", Call::acknowledge);
    Path socket = dir.resolve("socket");
    AccessConfig access = Config.parse(Json.object(), Machine.THIS.describe()).access();
    try (SocketServer server = new SocketServer(socket, ProcessUser.THIS.userid(), access, router);
        Client client = Client.connect(socket)) {
      client.subscribe("test.linger", null, response -> {});
      client.call("test.ping", null);
    }

    assertThatCode(lingering.join()::wake).doesNotThrowAnyException();
  }
}
