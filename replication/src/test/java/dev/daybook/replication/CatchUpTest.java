package dev.daybook.replication;

import static dev.daybook.replication.TestGroup.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.journal.BlobRef;
import dev.daybook.journal.Blobs;
import dev.daybook.journal.HistorySummary;
import dev.daybook.journal.Journal;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.Retention;
import dev.daybook.journal.Snapshot;
import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.grpc.server.GrpcServicesImpl;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.CodeInjectionForTesting;
import org.junit.jupiter.api.Test;

class CatchUpTest extends GroupFixture {
  @Test
  void anExistingDirectoryFoundsAGroupThatGetsItsSnapshotsAndWhatRetentionKept() throws Exception {
    BlobRef blob = writeTrimmedHistory(group.state("a"));
    List<String> before = group.records("a");
    assertThatThrownBy(() -> group.replicate("a")).hasMessageContaining("a history of its own");
    group.replicate("b");

    TestGroup.Backend backend = group.serve("a");

    assertThat(group.records("b"))
        .as("a majority has it before the backend serves")
        .isEqualTo(before);
    assertThat(group.state("a").fromElsewhere()).doesNotExist();
    long last = backend.commit("replicated");
    group.replicate("c");
    group.awaitRecords("c", last);
    assertThat(group.records("c"))
        .isEqualTo(group.records("a"))
        .startsWith(before.toArray(String[]::new));
    assertThat(JournalReader.firstSeq(group.state("c"))).isGreaterThan(1);
    assertThat(JournalReader.lostBeginning(group.state("c"))).isEmpty();
    assertThat(Snapshot.list(group.state("c")))
        .hasSize(2)
        .allSatisfy(each -> each.read(chunk -> {}));
    assertThat(HistorySummary.list(group.state("c"))).hasSize(1);
    assertThat(Blobs.read(group.state("c"), blob)).asString().isEqualTo("secret");
  }

  @Test
  void aMemberCatchesUpThoughTheLeadersSenderToItIsStuck() throws Exception {
    TestGroup.Backend backend = group.startAll();
    ByteString from = group.directory("a").self().peer().getId().toByteString();
    ByteString to = group.directory("b").self().peer().getId().toByteString();
    AtomicBoolean hasStuck = new AtomicBoolean();
    CodeInjectionForTesting.put(
        GrpcServicesImpl.GRPC_SEND_SERVER_REQUEST,
        (local, remote, arguments) -> {
          if (arguments[0] instanceof AppendEntriesRequestProto request
              && request.getServerRequest().getRequestorId().equals(from)
              && request.getServerRequest().getReplyId().equals(to)
              && hasStuck.compareAndSet(false, true)) {
            while (!Thread.currentThread().isInterrupted()) {
              LockSupport.park();
            }
          }
          return true;
        });
    try {
      eventually().untilTrue(hasStuck);
      // Having restarted, it knows of no commit until the leader reaches it.
      group.stop("b");
      group.replicate("b");

      group.awaitRecords("b", backend.commit("second"));

      assertThat(group.records("b")).isEqualTo(group.records("a"));
    } finally {
      CodeInjectionForTesting.remove(GrpcServicesImpl.GRPC_SEND_SERVER_REQUEST);
    }
  }

  /** Three starts, each with two records and a snapshot, less what retention then removes. */
  private static BlobRef writeTrimmedHistory(StateDirectory dir) throws IOException {
    BlobRef blob = null;
    for (int start = 1; start <= 3; start++) {
      try (Journal journal = Journal.open(dir, new Unheard())) {
        blob = journal.store("secret".getBytes(UTF_8));
        journal.append(UTF_8.encode("one"));
        long seq = journal.append(UTF_8.encode("two"));
        journal.flush();
        eventually().until(() -> JournalReader.durableSeq(dir) == seq);
        Snapshot.write(dir, seq, start, chunks -> chunks.accept(UTF_8.encode("state")));
        if (start == 3) {
          new Retention(
                  dir,
                  journal,
                  Duration.ZERO,
                  1,
                  upTo -> HistorySummary.write(dir, out -> new HistorySummary.Span(0, upTo)))
              .apply(10, 0);
        }
      }
    }
    return blob;
  }

  @Test
  void theLogStaysBoundedWhileAMemberIsAwayAndThatMemberCatchesUpAllTheSame() throws Exception {
    TestGroup.Backend backend = group.startAll();
    group.stop("c");
    BlobRef blob = backend.tenure.store("a purged job's secret".getBytes(UTF_8));
    for (int record = 0; record < 24; record++) {
      backend.commit("x".repeat(2 << 20));
    }
    eventually().ignoreExceptions().until(() -> ReplicationLogs.bytes(group.state("a")) < 40 << 20);

    group.replicate("c");
    group.awaitRecords("c", backend.commit("last"));

    assertThat(group.records("c")).isEqualTo(group.records("a"));
    assertThat(Blobs.read(group.state("c"), blob)).asString().endsWith("secret");
  }

  @Test
  void anErasedSecretLeavesTheLogOfAnIdleGroupToo() throws Exception {
    TestGroup.Backend backend = group.startAll();
    backend.tenure.store("hunter2".getBytes(UTF_8));
    backend.commit("a job");
    assertThat(ReplicationLogs.contain(group.state("a"), "hunter2")).isTrue();

    backend.tenure.closeBlobsToSharing();

    for (String name : List.of("a", "b", "c")) {
      eventually()
          .ignoreExceptions()
          .until(() -> !ReplicationLogs.contain(group.state(name), "hunter2"));
    }
  }

  @Test
  void aDirectoryWithAnotherHistoryIsRefusedAndLeftAsItWas() throws Exception {
    writeTrimmedHistory(group.state("c"));
    List<String> before = group.records("c");
    group.replicate("b");
    group.serve("a").commit("the group's own");

    assertThatThrownBy(() -> group.serve("c"))
        .hasMessageContaining("another history than the group's");

    assertThat(group.records("c")).isEqualTo(before);
    assertThat(new MemberFiles(group.state("c")).isOfAGroup()).isFalse();
  }

  private static final class Unheard implements Journal.Listener {
    @Override
    public void committed(long seq) {}

    @Override
    public void failed(IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }
}
