package dev.daybook.backend.repair;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.journal.Journal;
import dev.daybook.journal.Snapshot;
import dev.daybook.replay.tail.Cursor;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import dev.daybook.statemachine.state.StateCodec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A thousand jobs in three segments, damaged in one way after another. */
@Timeout(120)
class DamageTest {
  private static Site pristine;
  private static String digest;
  private static long lastSeq;

  private Site site;
  private Site copy;

  @BeforeAll
  static void runAThousandJobs(@TempDir Path directory) throws IOException {
    Site live = Site.at(directory.resolve("live"));
    int start = 0;
    for (int jobs : new int[] {98, 98, 798}) {
      try (RunningBackend backend = live.start()) {
        JobId held = backend.submit(RunningBackend.simulated("1ms"), 0);
        backend.submit(RunningBackend.after(held, RunningBackend.simulated("1ms")));
        backend.runShortJobs(jobs, 2 * ++start);
      }
    }
    // A backup has no reserve of zeros, so each test's copy is small.
    pristine = Site.at(directory.resolve("pristine"));
    lastSeq = live.backUpTo(pristine).lastSeq();
    digest = live.digest();
  }

  @BeforeEach
  void copyThem(@TempDir Path directory) throws IOException {
    site = pristine.copyTo(directory.resolve("site"));
    copy = Site.at(directory.resolve("copy"));
  }

  @Test
  void aSoundDirectoryVerifiesAndIsSalvagedUnchanged() throws IOException {
    VerificationResult findings = site.verify();
    assertThat(findings.problems()).isEmpty();
    assertThat(findings.notes()).isEmpty();
    assertThat(findings.records()).isEqualTo(lastSeq);
    assertThat(findings.blobs()).as("one for each start").isEqualTo(3);
    assertThat(StateCodec.digest(requireNonNull(findings.state()))).isEqualTo(digest);

    assertThat(site.salvageTo(copy).jobs()).isEmpty();
    assertThat(copy.digest()).isEqualTo(digest);
    assertThat(copy.lastCursor()).isEqualTo(site.lastCursor());
  }

  @Test
  void aTornLastRecordIsANoteAndTheStartSaysWhatItDropped() throws IOException {
    Site.Place last = site.place(lastSeq);
    int end = (last.offset() + last.length() + 3) & ~3;
    Site.overwrite(last.file(), end, new byte[] {100, 0, 0, 0, 1, 2, 3, 4, 1, 3});

    assertThat(site.verify().problems()).isEmpty();
    assertThat(site.verify().notes()).singleElement().asString().contains("torn", "offset " + end);
    try (Journal journal = Journal.open(site.dir(), new Deaf())) {
      assertThat(journal.droppedTail().orElseThrow())
          .contains("10 bytes after record " + lastSeq, "offset " + end);
    }
    try (RunningBackend backend = site.start()) {
      assertThat(backend.jobs()).hasSize(1000);
    }
  }

  @Test
  void eightKilobytesOfZerosInTheMiddleAreNeverTakenForATornTail() throws IOException {
    long first = lastSeq * 2 / 3;
    Site.Place place = site.place(first);
    Site.overwrite(place.file(), place.offset() - 4, new byte[8192]);
    Map<Path, Integer> before = site.fingerprint();

    assertThatThrownBy(site::start)
        .hasMessageContainingAll(
            String.valueOf(place.file().getParent()),
            "offset " + (place.offset() - 4),
            "records " + first + " to " + lastSeq);
    assertThat(site.salvageTo(copy).original().losses())
        .singleElement()
        .matches(loss -> loss.firstSeq() == first && loss.lastSeq() < first + 8192 / 24);
    assertThat(site.fingerprint()).isEqualTo(before);
    assertTheCopyWorks();
  }

  @ParameterizedTest
  @MethodSource("threeSegments")
  void aMissingSegmentIsNamedAndTheRestIsSaved(int index) throws IOException {
    Path segment = site.segments().get(index);
    List<Long> held =
        site.places().entrySet().stream()
            .filter(each -> each.getValue().file().equals(segment))
            .map(Map.Entry::getKey)
            .toList();
    String range = "records " + held.get(0) + " to " + held.get(held.size() - 1);
    Site.removeSegment(segment);

    assertThatThrownBy(site::start).hasMessageContaining(range);
    assertThat(site.verify().problems()).singleElement().asString().contains("missing", range);
    site.salvageTo(copy);
    assertThat(copy.state().jobs().size()).isEqualTo(index == 2 ? 200 : 900);
    assertTheCopyWorks();
  }

  static IntStream threeSegments() {
    return IntStream.range(0, 3);
  }

  @Test
  void everyProblemIsReportedNotOnlyTheFirst() throws IOException {
    Snapshot snapshot = site.snapshot(20, site.stateAt(20));
    Site.overwrite(snapshot.file(), 40, new byte[] {-1, -1});
    site.snapshot(30, site.stateAt(29));
    Site.rewrite(site.place(60), 17, 9);
    site.destroyRecords(lastSeq - 1, lastSeq - 1);
    site.destroyRecords(50, 52);

    assertThat(site.verify().problems())
        .map(Damage::description)
        .satisfiesExactly(
            each -> assertThat(each).contains(snapshot.file().toString(), "checksum"),
            each -> assertThat(each).contains("differs from a replay up to record 30"),
            each -> assertThat(each).contains("records 50 to 52"),
            each -> assertThat(each).contains("record 60: event format 9"),
            each -> assertThat(each).contains("records " + (lastSeq - 1) + " to " + (lastSeq - 1)));
  }

  @Test
  void aSnapshotPastTheDamageSavesEveryJob() throws IOException {
    site.snapshot(lastSeq / 2, site.stateAt(lastSeq / 2));
    Cursor cursor = site.lastCursor();
    site.destroyRecords(10, 40);

    Salvage.Report report = site.salvageTo(copy);

    assertThat(report.jobs()).isEmpty();
    assertThat(report.firstSeq()).isEqualTo(41);
    assertThat(copy.digest()).isEqualTo(digest);
    assertThatThrownBy(() -> copy.eventsAfter(cursor)).hasMessageContaining("forked");
    assertTheCopyWorks();
  }

  @Test
  void aSnapshotStandsInForTheMissingSegmentThatItWasTakenIn() throws IOException {
    site.snapshot(lastSeq, site.stateAt(lastSeq));
    Site.removeSegment(site.segments().get(2));
    Files.delete(site.watermark());

    site.salvageTo(copy);

    assertThat(copy.state().jobs().size()).isEqualTo(1000);
    assertTheCopyWorks();
  }

  @Test
  void aJournalThatBeginsAtASnapshotIsSoundAndIsCopiedWithIt(@TempDir Path other)
      throws IOException {
    site.snapshot(lastSeq - 5, site.stateAt(lastSeq - 5));
    Site.removeSegment(site.segments().get(0));
    assertThat(site.verify().problems())
        .singleElement()
        .asString()
        .contains("records 1 to", "cannot be read");
    // What retention would have said before it removed the segment.
    Files.writeString(site.dir().journal().resolve("first"), lastSeq + "\n");
    Site salvaged = Site.at(other);

    assertThat(site.verify().problems()).isEmpty();
    site.backUpTo(copy);
    site.salvageTo(salvaged);

    assertThat(List.of(copy.digest(), salvaged.digest())).containsOnly(digest);
    assertThat(salvaged.lastCursor()).isEqualTo(pristine.lastCursor());
  }

  @Test
  void aNewerFormatIsRefusedByNameAndNoFileIsTouched() throws IOException {
    for (Site.Place place : List.of(site.place(9), new Site.Place(site.watermark(), 0, 17))) {
      Site.rewrite(place, 4, 2);
      Map<Path, Integer> before = site.fingerprint();

      assertThatThrownBy(site::start).hasMessageContaining("format 2");
      assertThatThrownBy(site::verify).hasMessageContaining("format 2");
      assertThatThrownBy(() -> site.backUpTo(copy)).hasMessageContaining("format 2");
      assertThatThrownBy(() -> site.salvageTo(copy)).hasMessageContaining("format 2");
      assertThat(site.fingerprint()).isEqualTo(before);
      assertThat(copy.dir().root()).doesNotExist();
      Site.rewrite(place, 4, 1);
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomDamageIsNeverReadAsDataAndSalvageAlwaysGivesADirectoryThatStarts(int seed)
      throws IOException {
    Random random = new Random(seed);
    if (random.nextInt(3) == 0) {
      long seq = 1 + random.nextLong(lastSeq);
      site.snapshot(seq, site.stateAt(seq));
    }
    List<Site.Place> places = List.copyOf(site.places().values());
    for (int left = 1 + random.nextInt(4); left > 0; left--) {
      damage(random, places.get(random.nextInt(places.size())));
    }

    VerificationResult findings = site.verify();
    try {
      assertThat(site.digest()).isEqualTo(digest);
    } catch (IOException refused) {
      assertThat(findings.problems()).isNotEmpty();
    }
    site.salvageTo(copy);
    assertTheCopyWorks();
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("damage.seeds", 24));
  }

  private void damage(Random random, Site.Place record) throws IOException {
    boolean anywhere = random.nextInt(3) == 0;
    List<Path> files = site.files();
    Path path = anywhere ? files.get(random.nextInt(files.size())) : record.file();
    if (Files.notExists(path)) {
      return;
    }
    long offset =
        anywhere
            ? random.nextLong(Files.size(path) + 1)
            : record.offset() - 4 + random.nextInt(record.length());
    byte[] bytes = new byte[1 << random.nextInt(15)];
    switch (random.nextInt(10)) {
      case 0 -> Files.delete(path);
      case 1 -> Files.write(path, Arrays.copyOf(Files.readAllBytes(path), (int) offset));
      case 2, 3, 4, 5 -> Site.overwrite(path, offset, bytes);
      default -> {
        random.nextBytes(bytes);
        Site.overwrite(path, offset, bytes);
      }
    }
  }

  private void assertTheCopyWorks() throws IOException {
    State original = pristine.state();
    State salvaged = copy.state();
    // A job that runs is not ended for the loss of its blob, so that damage alone may remain.
    BlobCheck blobs = BlobCheck.of(copy.dir(), salvaged.jobs());
    assertThat(copy.verify().problems()).isEqualTo(blobs.problems());
    assertThat(blobs.bad().values().stream().flatMap(List::stream))
        .allMatch(id -> salvaged.job(id).state().isRunning());
    for (Job job : salvaged.jobs()) {
      boolean hasRun = original.job(job.id()).wasAllocated();
      assertThat(hasRun && job.state().isPending() && !job.isHeld())
          .as("%s would run again", job)
          .isFalse();
    }
    // Not merely the next id, which the clock alone would have put above the old ones by now.
    assertThat(salvaged.lastId()).isGreaterThanOrEqualTo(original.lastId());
    try (RunningBackend backend = copy.start()) {
      assertThat(backend.submit(RunningBackend.simulated("1ms"))).isGreaterThan(original.lastId());
      assertThat(backend.jobs()).hasSize(salvaged.jobs().size() + 1);
    }
  }

  private static final class Deaf implements Journal.Listener {
    @Override
    public void committed(long seq) {}

    @Override
    public void failed(IOException cause) {}
  }
}
