package dev.daybook.backend.rpc.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.rpc.Outages;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.SocketServer;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.scheduler.config.Config;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Root connects to a socket that another user owns. */
@SuppressWarnings("try") // A server is used through its socket.
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RootOwnerTest {
  private static final long OWNER = 61000;

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true"})
  void rootHasTheOwnersRoleOnlyIfAllowed(
      boolean rootIsOwner, boolean allowsGuests, @TempDir Path dir) throws IOException {
    Path socket = dir.resolve("socket");
    try (SocketServer server = serve(socket, allowsGuests, rootIsOwner);
        Wire wire = new Wire(socket)) {
      Message answer = wire.ask(Message.request("owners.only", null, 1, false));

      assertThat(answer.errnum()).isEqualTo(rootIsOwner ? 0 : Errno.EPERM);
    }
  }

  @Test
  void rootIsTurnedAwayByDefault(@TempDir Path dir) throws IOException {
    Path socket = dir.resolve("socket");
    try (SocketServer server = serve(socket, false, false);
        Wire wire = new Wire(socket)) {
      assertThat(wire.admission()).isEqualTo(Errno.EPERM);
    }
  }

  private static SocketServer serve(Path socket, boolean allowsGuests, boolean rootIsOwner)
      throws IOException {
    GuestClient.assumeRoot();
    ObjectNode site = Json.object();
    site.putObject("access")
        .put("allow-guest-user", allowsGuests)
        .put("allow-root-owner", rootIsOwner);
    site.putObject("resource")
        .putArray("config")
        .addObject()
        .put("hosts", "node0")
        .put("cores", "0");
    Router router = new Router(new Outages());
    router.add("owners.only", call -> call.reply(Json.object()));
    return new SocketServer(socket, OWNER, Config.parse(site, null).access(), router);
  }
}
