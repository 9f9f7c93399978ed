package dev.daybook.backend.rpc.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.statemachine.format.Json;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/**
 * A real other user, who needs no account. A process of theirs passes connections on to the daemon,
 * so that the kernel names them as the peer.
 */
record GuestClient(long userid, Path socket, Process forwarder) implements AutoCloseable {
  private static final String FORWARD =
      """
      $SIG{CHLD} = 'IGNORE';
      $listener = IO::Socket::UNIX->new(Local => $ARGV[0], Listen => 128) or die $!;
      syswrite STDOUT, "\\n";
      while ($from = $listener->accept) {
        next if fork;
        $to = IO::Socket::UNIX->new($ARGV[1]) or exit;
        ($from, $to) = ($to, $from) if fork;
        $SIG{PIPE} = 'IGNORE';
        1 while sysread($from, $bytes, 65536) and print $to $bytes;
        shutdown $_, 2 for $from, $to;
        exit;
      } continue { close $from }
      """;

  static void assumeRoot() {
    assumeTrue(ThisUser.ID == 0, "only root can become another user");
  }

  /** Opens the directory above the state directory to all, for the forwarder's socket. */
  static GuestClient of(long userid, StateDirectory dir) throws IOException {
    Path socket = dir.root().resolveSibling(userid + ".socket");
    Files.setPosixFilePermissions(socket.getParent(), PosixFilePermissions.fromString("rwxrwxrwx"));
    Process forwarder =
        as(
                userid,
                "perl",
                "-MIO::Socket::UNIX",
                "-e",
                FORWARD,
                socket.toString(),
                dir.socket().toString())
            .start();
    assertThat(forwarder.getInputStream().read()).as("the forwarder listens").isEqualTo('\n');
    return new GuestClient(userid, socket, forwarder);
  }

  static ProcessBuilder as(long userid, String... command) {
    ProcessBuilder builder =
        new ProcessBuilder("setpriv", "--reuid=" + userid, "--regid=" + userid, "--clear-groups");
    builder.command().addAll(List.of(command));
    return builder.directory(new java.io.File("/")).redirectErrorStream(true);
  }

  static String output(ProcessBuilder command) throws IOException {
    return new String(command.start().getInputStream().readAllBytes(), UTF_8);
  }

  /** A job that runs no process, and has a secret in its environment. */
  static ObjectNode jobspec() {
    return (ObjectNode)
        Json.parse(
            """
        {"version": 1,
         "resources": [{"type": "slot", "count": 1, "label": "task", "with": [{"type": "core", "count": 1}]}],
         "tasks": [{"command": ["true", "secret"], "slot": "task", "count": {"per_slot": 1}}],
         "attributes": {"system": {"duration": 600, "cwd": "/", "environment": {"TOKEN": "secret"},
                                   "exec": {"test": {"run_duration": "10m"}}}}}
        """);
  }

  static ObjectNode submission(long signer, JsonNode jobspec, int urgency) {
    return Json.object()
        .put("J", JobspecEnvelope.wrap(Json.bytes(jobspec), signer))
        .put("urgency", urgency);
  }

  Client connect() {
    return Client.connect(socket);
  }

  @Override
  public void close() {
    forwarder.destroyForcibly().onExit().join();
  }
}
