package dev.daybook.backend;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.protocol.Message;
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One daemon takes all of this, and after each test it still serves and has journaled nothing. */
@Timeout(30)
class BadInputTest {
  private static final long USERID = ThisUser.ID;
  private static final int LARGE_JOBS = 20;

  private static StateDirectory state;
  private static Daemon daemon;
  private static Client client;
  private static long heldId;
  private long seqBefore;

  @BeforeAll
  static void start(@TempDir Path directory) throws IOException {
    Path config =
        Files.writeString(
            directory.resolve("cluster.toml"),
            "[[resource.config]]\nhosts = 'node[0-3]'\ncores = '0-3'\n");
    state = new StateDirectory(directory.resolve("state"));
    daemon = Daemons.start(state, config);
    client = Client.connect(state.socket());
    heldId = client.call("job-ingest.submit", held(jobspec("/"))).required("id").asLong();
  }

  @AfterAll
  static void stop() {
    client.close();
    daemon.close();
  }

  @BeforeEach
  void noteTheJournalsEnd() {
    seqBefore = seq();
  }

  @AfterEach
  void theDaemonGoesOnAndTheJournalHasNotGrown() {
    assertThat(seq()).isEqualTo(seqBefore);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          no.such-topic | {} | no.such-topic
          job-ingest.submit | [] | object
          job-ingest.submit | {} | J
          job-ingest.submit | {"J": "a.b"} | J
          job-ingest.submit | {"J": "", "urgency": 32} | urgency
          resource.drain | {"targets": "0-4294967294"} | 4294967294
          resource.drain | {"targets": "0-99999999999999999999"} | 9999
          resource.drain | {"targets": "node[0-99999999999]"} | node
          resource.drain | {"targets": "node[0-9999999]"} | node
          resource.drain | {"targets": "n[0-9999][0-9999][0-9999]"} | n[0-9999]
          daybook.resource-shrink | {"targets": "no\\nde"} | no
          daybook.resource-shrink | {"targets": "node[0-4]"} | node4
          daybook.resource-down | {"targets": 3} | targets
          resource.drain | {"targets": "0", "mode": "x"} | mode
          job-manager.urgency | {"id": "one", "urgency": 1} | id
          job-manager.urgency | {"id": -1, "urgency": 1} | id
          job-manager.urgency | {"id": 1e30, "urgency": 1} | id
          job-manager.urgency | {"id": 1, "urgency": 1} | id
          job-manager.urgency | {"id": HELD, "urgency": 99} | urgency
          job-manager.raise | {"id": HELD, "type": "cancel", "severity": 8} | severity
          job-manager.raise | {"id": HELD, "type": "a b", "severity": 0} | type
          job-manager.kill | {"id": HELD, "signum": 0} | Invalid signal number
          job-manager.queue-start | {"start": "yes"} | start
          job-manager.queue-start | {"start": false, "name": "no\\nne"} | queue
          job-list.list | {"attrs": ["col\\nour"]} | col
          job-list.list | {"attrs": [], "constraint": {"frob": []}} | frob
          job-list.list | {"attrs": [], "since": "noon"} | since
          job-info.lookup | {"id": HELD, "keys": ["no\\nkey"]} | key not found
          job-info.eventlog-watch | {"id": HELD, "path": "eventlog"} | streaming
          """)
  void aWrongRequestGetsOneLineThatNamesTheCause(String topic, String body, String cause) {
    assertRefused(topic, Json.parse(body.replace("HELD", Long.toString(heldId))), cause);
  }

  @Test
  void overNestedJsonIsRefusedInARequestAndInAJobspec() {
    ObjectNode request = Json.object();
    request.withObject("/a".repeat(200));
    assertRefused("job-list.list", request, "nested deeper");
    assertRefused("job-ingest.submit", held("[".repeat(1_000_000)), "nested deeper");
  }

  @Test
  void aWrongJobspecIsRefusedByField() {
    assertRefused(
        "job-ingest.submit", held(jobspec("/").replace("\"count\": 1", "\"count\": -1")), "count");
  }

  @Test
  void anErrorDoesNotRepeatAHugeRequest() {
    assertRefused("resource.drain", Json.object().put("targets", "x".repeat(1 << 20)), "xxx");
  }

  @Test
  void aGarbledOrOversizedFrameEndsOnlyItsOwnConnection() throws IOException {
    byte[] oversized = frame("daybook.status");
    ByteBuffer.wrap(oversized).putInt(4, Frames.MAX_BYTES);
    byte[] overrun = frame("daybook.status");
    overrun[8] = (byte) 200;

    for (byte[] bad :
        List.of(
            "GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8),
            oversized,
            overrun,
            frame("t".repeat(5000)))) {
      try (SocketChannel socket = dial()) {
        socket.write(ByteBuffer.wrap(bad));
        assertThat(Channels.newInputStream(socket).readAllBytes())
            .as("admission, and no more")
            .containsExactly(0);
      }
    }
  }

  @Test
  void aClientThatNeverReadsIsPushedBackWhileOthersAreServed() throws IOException {
    try (SocketChannel deaf = dial()) {
      deaf.configureBlocking(false);
      ByteBuffer request = ByteBuffer.wrap(frame("daybook.status"));
      int sent = 0;
      // Each call of seq() is a turn in which the daemon could have read more.
      for (int turnsRefused = 0; turnsRefused < 20; ) {
        if (deaf.write(request) == 0) {
          assertThat(seq()).isEqualTo(seqBefore);
          turnsRefused++;
        } else if (!request.hasRemaining()) {
          request.rewind();
          turnsRefused = 0;
          assertThat(++sent).isLessThan(100_000);
        }
      }
    }
  }

  @Test
  void aResponseTooLargeForAFrameBecomesAnError() {
    JsonNode large = held(jobspec("/" + "d".repeat(Frames.MAX_BYTES / (LARGE_JOBS - 1))));
    for (int i = 0; i < LARGE_JOBS; i++) {
      client.call("job-ingest.submit", large);
    }
    seqBefore = seq();

    assertRefused("job-list.list", Json.parse("{\"attrs\": [\"cwd\"]}"), "16 MiB");
  }

  @Test
  void anotherUserIsRefusedEvenWhenTheFilesLetThemIn(@TempDir Path open) throws Exception {
    assumeTrue(USERID == 0, "only root can become another user");
    Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwxr-xr-x"));
    Path socket = Files.createLink(open.resolve("socket"), state.socket());
    Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-rw-rw-"));
    String printAdmission = "print unpack 'C*', readline IO::Socket::UNIX->new($ARGV[0])";

    Process nobody =
        new ProcessBuilder(
                "setpriv",
                "--reuid=65534",
                "--regid=65534",
                "--clear-groups",
                "perl",
                "-MIO::Socket::UNIX",
                "-e",
                printAdmission,
                socket.toString())
            .redirectErrorStream(true)
            .start();

    assertThat(nobody.getInputStream()).hasContent(Integer.toString(Errno.EPERM));
  }

  private static void assertRefused(String topic, JsonNode body, String cause) {
    assertThatThrownBy(() -> client.call(topic, body))
        .isInstanceOfSatisfying(
            RefusedException.class,
            refusal -> {
              assertThat(refusal.errnum()).isNotEqualTo(Errno.EIO);
              assertThat(refusal.getMessage())
                  .contains(cause)
                  .doesNotContain("\n", "J: J:")
                  .hasSizeLessThan(300);
            });
  }

  private static long seq() {
    return client.call("daybook.status", null).requiredAt("/journal/seq").asLong();
  }

  private static SocketChannel dial() throws IOException {
    return SocketChannel.open(UnixDomainSocketAddress.of(state.socket()));
  }

  private static byte[] frame(String topic) {
    return Frames.encode(Message.request(topic, null, 1, false));
  }

  private static JsonNode held(String jobspec) {
    return Json.object()
        .put("J", JobspecEnvelope.wrap(jobspec.getBytes(UTF_8), USERID))
        .put("urgency", 0);
  }

  private static String jobspec(String cwd) {
    return """
        {"version": 1,
         "resources": [
           {"type": "slot", "count": 1, "label": "task", "with": [{"type": "core", "count": 1}]}],
         "tasks": [{"command": ["true"], "slot": "task", "count": {"per_slot": 1}}],
         "attributes": {"system": {"duration": 0, "cwd": "%s"}}}
        """
        .formatted(cwd);
  }
}
