package dev.daybook.backend.rpc.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.Daemon;
import dev.daybook.backend.Daemons;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.Message;
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.JobResult;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two real users besides the owner, on one daemon. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class GuestsTest {
  private static final String CONFIG =
      """
      [access]
      allow-guest-user = true
      guest-memory = "8M"
      [[resource.config]]
      hosts = "node[0-3]"
      cores = "0-1"
      """;

  private static StateDirectory dir;
  private static Daemon daemon;
  private static GuestClient alice;
  private static GuestClient bob;

  private final Client owner = Client.connect(dir.socket());
  private final Client asAlice = alice.connect();
  private final Client asBob = bob.connect();

  @BeforeAll
  static void start(@TempDir Path root) throws IOException {
    GuestClient.assumeRoot();
    dir = new StateDirectory(root.resolve("state"));
    daemon = Daemons.start(dir, Files.writeString(root.resolve("site.toml"), CONFIG));
    alice = GuestClient.of(61001, dir);
    bob = GuestClient.of(61002, dir);
  }

  @AfterAll
  static void stop() {
    if (daemon != null) {
      alice.close();
      bob.close();
      daemon.close();
    }
  }

  @AfterEach
  @Timeout(30)
  void leaveNoJob() {
    purgeAll();
    List.of(owner, asAlice, asBob).forEach(Client::close);
  }

  private void purgeAll() {
    owner.call(
        "job-manager.raiseall", json("{'userid':-1,'states':62,'type':'cancel','severity':0}"));
    owner.call("job-manager.drain", null);
    owner.call("job-manager.purge", json("{'num_limit':0,'force':true}"));
  }

  @Test
  void aGuestManagesTheirOwnJobAndNotAnothers() {
    JsonNode id = submitHeld(GuestClient.jobspec());
    Map<String, String> requests = new LinkedHashMap<>();
    requests.put("job-info.lookup", "{'keys':['J','jobspec','eventlog']}");
    requests.put("daybook.why", "{}");
    requests.put("job-manager.memo", "{'memo':{'a':1}}");
    requests.put("job-manager.update", "{'updates':{'attributes.system.duration':60}}");
    requests.put("job-manager.urgency", "{'urgency':16}");
    requests.put("job-manager.raise", "{'type':'cancel','severity':0}");
    requests.forEach(
        (topic, request) -> {
          assertRefused(asBob, topic, json(request).set("id", id), Errno.EPERM);
          asAlice.call(topic, json(request).set("id", id));
        });

    for (String path : List.of("eventlog", "guest.exec.eventlog", "guest.output")) {
      JsonNode watch = Json.object().put("path", path).set("id", id);
      assertThatThrownBy(() -> asBob.stream("job-info.eventlog-watch", watch, event -> {}))
          .hasMessageContaining("another user's");
      asAlice.stream("job-info.eventlog-watch", watch, event -> {});
    }
    JsonNode listed =
        asBob.call("job-list.list-id", json("{'attrs':['userid','result']}").set("id", id));
    assertThat(listed.at("/job/userid").asLong()).isEqualTo(alice.userid());
    assertThat(listed.at("/job/result").asInt()).isEqualTo(JobResult.CANCELED.bit());
  }

  @Test
  void aGuestIsThePeerWhateverTheHeaderOrTheSignatureSays() throws IOException {
    try (Wire wire = new Wire(bob.socket())) {
      JsonNode ping =
          wire.ask(Message.request("broker.ping", null, 1, false).from(0, Message.ROLE_OWNER))
              .result();
      assertThat(ping.path("userid").asLong()).isEqualTo(bob.userid());
      assertThat(ping.path("rolemask").asInt()).isEqualTo(Message.ROLE_USER | Message.ROLE_LOCAL);

      JsonNode forged = GuestClient.submission(alice.userid(), GuestClient.jobspec(), 0);
      assertThat(
              wire.ask(
                      Message.request("job-ingest.submit", forged, 1, false)
                          .from(alice.userid(), Message.ROLE_USER))
                  .errnum())
          .isEqualTo(Errno.EPERM);
    }
  }

  @Test
  void onlyTheOwnerRaisesUrgencyOrGivesSomeFlags() {
    String submit = "job-ingest.submit";
    ObjectNode held = GuestClient.submission(alice.userid(), GuestClient.jobspec(), 0);
    assertRefused(asAlice, submit, held.deepCopy().put("urgency", 17), Errno.EPERM);
    assertRefused(asAlice, submit, held.deepCopy().put("flags", 4), Errno.EINVAL);
    assertRefused(asAlice, submit, held.deepCopy().put("flags", 8), Errno.EPERM);

    JsonNode urgent = json("{'urgency':17}").set("id", asAlice.call(submit, held).path("id"));
    assertRefused(asAlice, "job-manager.urgency", urgent, Errno.EPERM);
    assertThat(owner.call("job-manager.urgency", urgent).path("old_urgency").asInt()).isZero();
  }

  @Test
  void inTheStateDirectoryAGuestReadsNothingAndTheGroupReadsNoEnvironment() throws IOException {
    submitHeld(GuestClient.jobspec());
    owner.call("daybook.journal-snapshot", null);
    String readable =
        "for f; do if [ -r \"$f\" -a ! -S \"$f\" ] && [ -s \"$f\" ]; then echo \"$f\"; fi; done";
    List<String> command = new ArrayList<>(List.of("sh", "-c", readable, "sh"));
    try (Stream<Path> files = Files.walk(dir.root())) {
      files.map(Path::toString).forEach(command::add);
    }
    assertThat(GuestClient.output(GuestClient.as(bob.userid(), command.toArray(String[]::new))))
        .isEmpty();

    ProcessBuilder monitor = GuestClient.as(bob.userid(), command.toArray(String[]::new));
    monitor.command().set(2, "--regid=" + Files.getAttribute(dir.journal(), "unix:gid"));
    assertThat(GuestClient.output(monitor))
        .contains(".cq4", ".snapshot")
        .doesNotContain("blobs", "spool");
  }

  @Test
  void aJournalThatOthersCouldReadStopsTheStart(@TempDir Path root) throws IOException {
    StateDirectory open = new StateDirectory(root.resolve("state"));
    Files.createDirectories(open.journal());
    Files.setPosixFilePermissions(open.root(), PosixFilePermissions.fromString("rwxr-xr-x"));
    Files.setPosixFilePermissions(open.journal(), PosixFilePermissions.fromString("rwxr-xr-x"));
    Path config = Files.writeString(root.resolve("site.toml"), CONFIG);
    assertThatThrownBy(() -> Daemons.start(open, config))
        .hasMessageContainingAll("journal", "chmod o=");
  }

  @Test
  void aGuestsJobsAreBoundedUntilTheyArePurged() {
    ObjectNode large = GuestClient.jobspec();
    large.withObject("/attributes/user").put("padding", "x".repeat(1_000_000));
    JsonNode last = Stream.generate(() -> submitHeld(large)).limit(9).toList().get(8);

    assertRefused(
        asAlice,
        "job-ingest.submit",
        GuestClient.submission(alice.userid(), GuestClient.jobspec(), 0),
        Errno.ENOSPC);
    asBob.call("job-ingest.submit", GuestClient.submission(bob.userid(), GuestClient.jobspec(), 0));
    asAlice.call("job-manager.raise", json("{'type':'cancel','severity':0}").set("id", last));
    purgeAll();
    assertThat(submitHeld(large).asLong()).isPositive();
  }

  @Test
  void aGuestCannotGrowAnEventlogForEverButCanStillCancel() {
    JsonNode id = submitHeld(GuestClient.jobspec());
    ObjectNode note =
        json("{'type':'note','severity':7}").put("note", "x".repeat(4096 - 256)).set("id", id);
    List<Integer> errnums = new ArrayList<>();
    asAlice.pipeline(
        "job-manager.raise",
        Collections.nCopies(65, note),
        16,
        each -> each,
        (each, answer) -> errnums.add(answer.errnum()));
    assertThat(errnums).filteredOn(errnum -> errnum != 0).containsExactly(Errno.ENOSPC);

    JsonNode all = json("{'type':'cancel','severity':0,'states':62}").put("userid", alice.userid());
    assertThat(asAlice.call("job-manager.raiseall", all).path("count").asInt()).isOne();
  }

  @Test
  void aLongNoteOnThousandsOfJobsDoesNotOverflowARecord() {
    JsonNode held = GuestClient.submission(0, GuestClient.jobspec(), 0);
    owner.pipeline(
        "job-ingest.submit",
        Collections.nCopies(1200, held),
        256,
        each -> each,
        (each, answer) -> answer.result());
    JsonNode all =
        json("{'type':'cancel','severity':0,'states':62,'userid':0}").put("note", "x".repeat(4096));
    assertThat(owner.call("job-manager.raiseall", all).path("count").asInt()).isEqualTo(1200);
  }

  @Test
  void onlyASubmissionMayBeLarge() {
    assertRefused(
        asAlice, "broker.ping", Json.object().put("pad", "x".repeat(64 << 10)), Errno.EOVERFLOW);
  }

  @Test
  void aGuestsStreamsAreLimitedByTheSizeOfTheirRequests() throws IOException {
    JsonNode watch =
        json("{'path':'guest.exec.eventlog'}")
            .put("pad", "x".repeat(60 << 10))
            .set("id", submitHeld(GuestClient.jobspec()));
    int fit = (16 << 20) / (Json.bytes(watch).length + 1);
    try (Wire wire = new Wire(alice.socket())) {
      for (int tag = 1; tag <= fit + 1; tag++) {
        wire.send(Message.request("job-info.eventlog-watch", watch, tag, true));
      }

      Message refusal = wire.read();
      assertThat(refusal.matchtag()).isEqualTo(fit + 1);
      assertThat(refusal.errnum()).isEqualTo(Errno.EAGAIN);
    }
  }

  @Test
  void aGuestsUnreadListingsAreLimited() throws IOException {
    ObjectNode large = GuestClient.jobspec();
    large.withObject("/attributes/system").put("cwd", "/" + "d".repeat(1_000_000));
    Stream.generate(() -> large).limit(4).forEach(this::submitHeld);
    JsonNode brief = json("{'attrs':[]}");
    List<Wire> deaf = new ArrayList<>();
    try {
      while (deaf.size() < 16) {
        Wire wire = new Wire(bob.socket());
        deaf.add(wire);
        wire.send(Message.request("job-list.list", json("{'attrs':['cwd']}"), 1, true));
        assertThat(wire.socket().read(ByteBuffer.allocate(1))).as("it has begun").isOne();
      }

      assertThatThrownBy(() -> asBob.stream("job-list.list", brief, job -> {}))
          .hasMessageContaining("16 listings unread");
      asAlice.stream("job-list.list", brief, job -> {});
    } finally {
      for (Wire wire : deaf) {
        wire.close();
      }
    }
    await().ignoreExceptions().untilAsserted(() -> asBob.stream("job-list.list", brief, job -> {}));
  }

  @Test
  void aListingHasAtMostFourHostlistTerms() {
    ObjectNode request = json("{'attrs':[]}");
    ArrayNode terms = request.putObject("constraint").putArray("or");
    terms.addAll(Collections.nCopies(4, json("{'hostlist':['node[0-3]']}")));
    assertThat(asAlice.call("job-list.list", request).path("jobs")).isEmpty();

    terms.add(terms.get(0));
    assertThatThrownBy(() -> asAlice.call("job-list.list", request))
        .hasMessageContaining("at most 4 hostlist terms");
  }

  @Test
  void aGuestsConnectionsAreLimited() throws IOException {
    String dial =
        "for (1..513) { push @all, $s = IO::Socket::UNIX->new($ARGV[0]); sysread $s, $b, 1; $n{ord $b}++ } print \"$n{0} $n{11}\"";
    assertThat(
            GuestClient.output(
                GuestClient.as(
                    61003, "perl", "-MIO::Socket::UNIX", "-e", dial, dir.socket().toString())))
        .isEqualTo("512 1");
    try (Wire other = new Wire(bob.socket())) {
      assertThat(other.admission()).isZero();
    }
  }

  @Test
  void halfSentFramesHoldUpOnlyTheirSendersLargeRequests() throws IOException {
    byte[] large =
        Frames.encode(
            Message.request(
                "broker.ping",
                Json.object().put("pad", "x".repeat(Frames.MAX_BYTES - 100)),
                1,
                false));
    Message medium =
        Message.request("broker.ping", Json.object().put("pad", "x".repeat(70_000)), 1, false);
    try (Wire waiting = new Wire(alice.socket());
        Wire first = new Wire(alice.socket());
        Wire second = new Wire(alice.socket());
        Wire other = new Wire(bob.socket())) {
      // More than the sockets between hold, so the daemon has begun to read each.
      first.socket().write(ByteBuffer.wrap(large, 0, 4 << 20));
      second.socket().write(ByteBuffer.wrap(large, 0, 4 << 20));
      waiting.send(medium);

      assertThat(other.ask(medium).errnum()).isEqualTo(Errno.EOVERFLOW);
      assertThat(asAlice.call("daybook.status", null).path("health").asText()).isEqualTo("ready");
      waiting.socket().configureBlocking(false);
      assertThat(waiting.socket().read(ByteBuffer.allocate(1))).isZero();

      first.socket().close();
      waiting.socket().configureBlocking(true);
      assertThat(waiting.read().errnum()).isEqualTo(Errno.EOVERFLOW);
    }
  }

  @Test
  void aGuestWhoReadsLateGetsEveryLargeAnswerInTurn() throws IOException {
    ObjectNode large = GuestClient.jobspec();
    large.withObject("/attributes/system").put("cwd", "/" + "d".repeat(1_000_000));
    JsonNode id = submitHeld(large);
    JsonNode lookup = json("{'keys':['jobspec']}").set("id", id);
    try (Wire deaf = new Wire(alice.socket())) {
      for (int tag = 1; tag <= 60; tag++) {
        deaf.send(Message.request("job-info.lookup", lookup, tag, false));
      }
      assertThat(asBob.call("daybook.status", null).at("/jobs/sched").asInt()).isOne();
      for (int tag = 1; tag <= 60; tag++) {
        assertThat(deaf.read().matchtag()).as("costly requests are served in turn").isEqualTo(tag);
      }
    }
  }

  private JsonNode submitHeld(JsonNode jobspec) {
    return asAlice
        .call("job-ingest.submit", GuestClient.submission(alice.userid(), jobspec, 0))
        .path("id");
  }

  private static ObjectNode json(String text) {
    return (ObjectNode) Json.parse(text.replace('\'', '"'));
  }

  private static void assertRefused(Client client, String topic, JsonNode request, int errnum) {
    assertThatThrownBy(() -> client.call(topic, request))
        .as(topic)
        .isInstanceOfSatisfying(
            RefusedException.class,
            refusal -> assertThat(refusal.errnum()).as(topic).isEqualTo(errnum));
  }
}
