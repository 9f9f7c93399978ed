package dev.daybook.replication;

import static dev.daybook.replication.TestGroup.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.journal.BlobRef;
import dev.daybook.journal.Blobs;
import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TakeoverTest extends GroupFixture {
  @Test
  void aMemberThatMissedRecordsGetsThemBeforeItServesAndFencesTheOldBackend() throws Exception {
    TestGroup.Backend old = group.startAll();
    group.stop("c");
    byte[] secret = new byte[Blobs.MAX_BYTES];
    new Random(1).nextBytes(secret);
    BlobRef blob = old.tenure.store(secret);
    long last = old.commit("x".repeat(4 << 20));

    TestGroup.Backend next = group.serve("c");

    assertThat(next.tenure.lastSeq()).isEqualTo(last);
    assertThat(Blobs.read(group.state("c"), blob)).isEqualTo(secret);
    assertThat(next.tenure.store(secret).address()).isGreaterThan(blob.address());
    assertThat(group.state("c").fromElsewhere()).exists();
    Callable<Boolean> query = old.flush();
    old.tenure.append(UTF_8.encode("late"));
    Callable<Boolean> write = old.flush();
    group.awaitRecords("b", next.commit("in its place"));
    assertThatThrownBy(old.tenure.ended()::join).hasCauseInstanceOf(SupersededException.class);
    assertThat(query.call()).isFalse();
    assertThat(write.call()).isFalse();
    assertThat(group.records("b"))
        .isEqualTo(group.records("c"))
        .noneMatch(each -> each.endsWith("late"));

    assertThatThrownBy(() -> group.serve("a"))
        .as("the old backend comes back")
        .isInstanceOf(SupersededException.class);
    assertThatThrownBy(
            () ->
                group
                    .candidate("b")
                    .takeOver(
                        "test",
                        notes -> {
                          throw new IOException("not " + notes.mode());
                        },
                        next))
        .hasMessage("not test");
    next.commit("neither refusal has fenced it");
  }

  @Test
  void withNoMajorityNothingIsConfirmedUntilItReturns() throws Exception {
    TestGroup.Backend backend = group.startAll();
    group.stop("b", "c");
    backend.tenure.append(UTF_8.encode("the end of a job"));
    Callable<Boolean> write = backend.flush();

    eventually()
        .until(() -> backend.tenure.outage().orElse("").contains("b and c cannot be reached"));
    assertThat(write.call()).isFalse();
    assertThat(backend.tenure.members())
        .map(MemberStatus::isReachable)
        .containsExactly(true, false, false);

    group.replicate("c");
    eventually().until(write);
    eventually().until(() -> backend.tenure.outage().isEmpty());
  }

  @Test
  void aMemberThatLeavesHasEverythingAndEndsTheGroup() throws Exception {
    TestGroup.Backend backend = group.startAll();
    group.stop("b");
    backend.commit("missed by b");

    group.candidate("b").leave(notes -> {});

    assertThat(group.records("b")).isEqualTo(group.records("a")).hasSize(2);
    assertThat(group.state("b").replication()).doesNotExist();
    assertThatThrownBy(() -> group.serve("c")).hasMessageContaining("b left it to run alone");
  }

  /** The survivor is a as a crash would leave it: the second record is logged, and not applied. */
  @Test
  void aSurvivorKeepsWhatOnlyItsReplicationLogHolds() throws Exception {
    TestGroup.Backend backend = group.startAll();
    StateDirectory survivor = group.state("survivor");
    group.awaitRecords("a", 1);
    eventually().ignoreExceptions().untilAsserted(() -> copy("", group.state("a"), survivor));
    backend.commit("not known to be committed");
    eventually()
        .ignoreExceptions()
        .until(
            () -> {
              copy("log_", group.state("a"), survivor);
              return ReplicationLogs.contain(survivor, "not known to be committed");
            });
    assertThat(group.records("survivor")).hasSize(1);

    Survivor.recover(survivor, notes -> {});

    assertThat(group.records("survivor"))
        .hasSize(2)
        .last()
        .asString()
        .endsWith("not known to be committed");
    assertThat(new MemberFiles(survivor).isOfAGroup()).isFalse();
  }

  private static void copy(String namePrefix, StateDirectory from, StateDirectory to)
      throws IOException {
    try (Stream<Path> tree = Files.walk(from.root())) {
      for (Path file : tree.toList()) {
        Path target = to.root().resolve(from.root().relativize(file));
        if (file.getFileName().toString().startsWith(namePrefix) && !Files.isDirectory(target)) {
          Files.copy(file, target, StandardCopyOption.REPLACE_EXISTING);
        }
      }
    }
  }
}
