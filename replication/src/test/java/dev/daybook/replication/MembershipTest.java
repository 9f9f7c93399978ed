package dev.daybook.replication;

import static dev.daybook.replication.TestGroup.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.TrustManager;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.retry.RetryPolicies;
import org.junit.jupiter.api.Test;

class MembershipTest extends GroupFixture {
  @Test
  void aDeadMemberIsReplacedAtAnotherAddressAndThenCounts() throws Exception {
    TestGroup.Backend backend = group.startAll();
    MemberDirectory dead = group.directory("c");
    group.wipe("c");
    group.move("c");

    group.replicate("c");
    group.awaitRecords("c", 1);
    eventually().until(() -> backend.tenure.members().stream().allMatch(MemberStatus::isReachable));
    try (Member returned = Member.startReplica(dead, group.state("old c"))) {
      assertThatThrownBy(returned.ended()::join)
          .hasMessageContaining(
              "the member c is running at " + group.directory("c").self().endpoint());
    }
    group.stop("b");

    backend.commit("with the new c alone");
  }

  @Test
  void aWipedMemberDoesNotHelpToElectOneThatLacksWhatItHadAcknowledged() throws Exception {
    TestGroup.Backend backend = group.startAll();
    group.stop("c");
    backend.commit("on a and b alone");
    group.stop("a");
    group.wipe("b");
    group.replicate("b", "c");

    try (Peers asker = new Peers(group.directory("a"))) {
      // Ratis would have held several elections by then.
      await()
          .during(Duration.ofSeconds(4))
          .untilAsserted(() -> assertThatThrownBy(asker::latest).isInstanceOf(IOException.class));
    }
    group.replicate("a");

    assertThat(group.serve("c").tenure.lastSeq()).isEqualTo(2);
  }

  @Test
  void onlyAMemberOfTheGroupIsToldAnything() throws Exception {
    group.startAll();
    MemberDirectory ours = group.directory("a");
    RaftPeer b = group.directory("b").self().peer();
    Message question = Message.valueOf(Wire.encode(out -> out.writeByte(DirectAnswers.REPORT)));
    GrpcTlsConfig own = GrpcConfigKeys.TLS.conf(ours.keys().parameters());
    GrpcTlsConfig foreign = GrpcConfigKeys.TLS.conf(TestGroup.keys("theirs", "a").parameters());
    // The strangers trust the group and know its id, so only its own check can stop them.
    TrustManager trusting = own.getTrustManager().getTrustManager();
    Map<String, Optional<GrpcTlsConfig>> callers =
        Map.of(
            "a member", Optional.of(own),
            "a member of another group",
                Optional.of(
                    new GrpcTlsConfig(foreign.getKeyManager().getKeyManager(), trusting, true)),
            "one with no certificate",
                Optional.of(
                    new GrpcTlsConfig(foreign.getKeyManager().getKeyManager(), trusting, false)),
            "one with no TLS", Optional.empty());

    List<String> refused = new ArrayList<>();
    for (Map.Entry<String, Optional<GrpcTlsConfig>> caller : callers.entrySet()) {
      Parameters parameters = new Parameters();
      caller.getValue().ifPresent(tls -> GrpcConfigKeys.TLS.setConf(parameters, tls));
      try (RaftClient client =
          RaftClient.newBuilder()
              .setRaftGroup(ours.group())
              .setProperties(RaftSettings.forClient())
              .setParameters(parameters)
              .setRetryPolicy(RetryPolicies.noRetry())
              .build()) {
        Peers.succeeded(client.io().sendStaleRead(question, 0, b.getId()));

      } catch (IOException e) {
        refused.add(caller.getKey());
      }
    }

    assertThat(refused).hasSize(3).doesNotContain("a member");
    group.stop("c");
    MemberDirectory impostor =
        new MemberDirectory(
            group.directory("c").self(), ours.members(), TestGroup.keys("theirs", "c"));
    assertThatThrownBy(() -> Member.startReplica(impostor, group.state("c")))
        .hasMessageContaining("belongs to another group");
  }
}
