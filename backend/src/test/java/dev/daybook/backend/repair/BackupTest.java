package dev.daybook.backend.repair;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.journal.Snapshot;
import dev.daybook.replay.rebuild.Progress;
import dev.daybook.replay.tail.Cursor;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.state.StateCodec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class BackupTest {
  @TempDir Path directory;
  private Site site;
  private Site copy;

  @BeforeEach
  void nameTheDirectories() {
    site = Site.at(directory.resolve("site"));
    copy = Site.at(directory.resolve("copy"));
  }

  @Test
  void aBackupOfABusyBackendIsItsStateAtOneRecordAndForksFromThere() throws IOException {
    Backup backup;
    try (RunningBackend backend = site.start()) {
      for (int jobs = 0; jobs < 40; jobs++) {
        backend.submit(RunningBackend.simulated("50ms"));
      }
      backup = site.backUpTo(copy);
      backend.runShortJobs(1, 0);
    }
    Cursor within = copy.lastCursor();
    Cursor beyond = site.eventsAfter(within).get(0).cursor();

    assertThat(List.of(copy.digest(), StateCodec.digest(site.stateAt(backup.lastSeq()))))
        .containsOnly(backup.digest());
    copy.start().close();
    assertThat(copy.stateAt(copy.lastCursor().seq()).queues().get("").stopped().reason())
        .contains("restored from a backup", "daybook queue start");
    assertThat(copy.eventsAfter(within))
        .noneMatch(event -> event.entry().event().eventName().equals("alloc"));
    try (RunningBackend backend = copy.start()) {
      backend.client().call("job-manager.queue-start", Json.object().put("start", true));
      backend.runShortJobs(1, 0);
      assertThat(backend.jobs()).hasSize(41);
    }
    assertThat(copy.eventsAfter(within)).isNotEmpty();
    assertThatThrownBy(() -> copy.eventsAfter(beyond)).hasMessageContaining("forked");
  }

  @Test
  void itIsCompactAndKeepsTheModes() throws IOException {
    try (RunningBackend backend = site.start()) {
      backend.runShortJobs(3, 0);
      site.snapshot(2, site.stateAt(2));
      Files.setPosixFilePermissions(
          site.dir().journal(), PosixFilePermissions.fromString("rwx--x---"));
      site.backUpTo(copy);
    }

    assertThat(Snapshot.list(copy.dir())).hasSize(1);
    try (Stream<Path> tree = Files.walk(copy.dir().root())) {
      for (Path path : tree.filter(each -> !each.equals(copy.dir().restored())).toList()) {
        Path original = site.dir().root().resolve(copy.dir().root().relativize(path));
        assertThat(Files.getPosixFilePermissions(path))
            .isEqualTo(Files.getPosixFilePermissions(original));
        assertThat(Files.size(path)).isLessThan(256 << 10);
      }
    }
  }

  @Test
  void aJobLaunchedButNotYetKnownToHaveStartedIsNotRunAgain() throws IOException {
    Path runs = directory.resolve("runs");
    JobId id;
    try (RunningBackend backend = site.start()) {
      id = backend.submit(RunningBackend.realJob("echo >>" + runs));
      backend.awaitActive(0);
    }
    long launched = site.seqOf(id, "start") - 1;
    Site.Place next = site.place(launched + 1);
    Site.overwrite(next.file(), next.offset() - 4, new byte[4096]);
    Site.rewrite(new Site.Place(site.watermark(), 0, 17), 9, (int) launched);

    site.backUpTo(copy);
    try (RunningBackend backend = copy.start()) {
      backend.awaitActive(0);
    }

    assertThat(Files.readAllLines(runs)).hasSize(1);
    assertThat(requireNonNull(copy.state().job(id).worstException()).note())
        .contains("may have started");
  }

  @Test
  void noBackendStartsOnACopyThatIsUnderWayAndAFailedOneIsRemoved() throws IOException {
    site.start().close();
    Progress failing =
        (seq, total) -> {
          assertThatThrownBy(copy::start).hasMessageContaining("watermark");
          throw new IllegalStateException("interrupted");
        };

    assertThatThrownBy(() -> Backup.take(site.dir(), copy.dir().root(), failing))
        .hasMessage("interrupted");
    assertThat(copy.dir().root()).doesNotExist();
  }

  @Test
  void aDestinationInUseOrWithinTheSourceIsRefusedAndSoIsADamagedSource() throws IOException {
    site.start().close();
    Path precious = Files.createFile(Files.createDirectory(copy.dir().root()).resolve("precious"));

    assertThatThrownBy(() -> site.backUpTo(copy)).hasMessageContaining("not an empty directory");
    assertThatThrownBy(() -> site.backUpTo(Site.at(site.dir().root().resolve("a/b"))))
        .hasMessageContaining("within the state directory");
    Files.delete(precious);
    site.destroyRecords(1, 1);
    assertThatThrownBy(() -> site.backUpTo(copy)).hasMessageContaining("journal salvage");
    assertThat(copy.dir().root()).isEmptyDirectory();
  }
}
