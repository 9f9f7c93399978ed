package dev.daybook.backend.repair;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.replay.tail.Cursor;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of a job when one record of its life is lost. */
@Timeout(60)
class SalvageTest {
  private Site site;
  private Site copy;

  @BeforeEach
  void nameTheDirectories(@TempDir Path directory) {
    site = Site.at(directory.resolve("site"));
    copy = Site.at(directory.resolve("copy"));
  }

  private JobId runToItsEnd() throws IOException {
    try (RunningBackend backend = site.start()) {
      JobId id = backend.submit(RunningBackend.simulated("1ms"));
      backend.awaitActive(0);
      return id;
    }
  }

  private void lose(JobId id, String event) throws IOException {
    long seq = site.seqOf(id, event);
    site.destroyRecords(seq, seq);
  }

  @Test
  void aJobWhoseWholeRunIsLostIsHeldAndSaysWhy() throws IOException {
    JobId id = runToItsEnd();
    Cursor early = site.eventsAfter(null).get(0).cursor();
    Cursor late = site.lastCursor();
    site.destroyRecords(site.seqOf(id, "alloc"), late.seq());

    assertThat(site.salvageTo(copy).jobs()).containsExactly(Map.entry(id, SalvageOutcome.HELD));

    try (RunningBackend backend = copy.start()) {
      backend.runShortJobs(1, 1);
    }
    Job job = copy.state().job(id);
    assertThat(job.wasAllocated()).isFalse();
    assertThat(requireNonNull(job.worstException()).note()).contains("may have started");
    assertThat(copy.eventsAfter(early)).isNotEmpty();
    assertThatThrownBy(() -> copy.eventsAfter(late)).hasMessageContaining("forked");
  }

  @Test
  void aJobKnownToHaveRunWithoutItsAllocationIsEnded() throws IOException {
    JobId id = runToItsEnd();
    lose(id, "alloc");

    assertThat(site.salvageTo(copy).jobs()).containsExactly(Map.entry(id, SalvageOutcome.ENDED));
    assertThat(copy.state().job(id).result()).isEqualTo(JobResult.FAILED);
  }

  @Test
  void aJobKeepsItsResultWhenOnlyItsWayThroughTheQueueIsLost() throws IOException {
    JobId id = runToItsEnd();
    lose(id, "depend");

    assertThat(site.salvageTo(copy).droppedEvents()).isZero();
    assertThat(copy.state().job(id).result()).isEqualTo(JobResult.COMPLETED);
  }

  @Test
  void aJobWhoseEndIsLostGivesWayToTheNextOnItsCores() throws IOException {
    JobId first = runToItsEnd();
    JobId second = runToItsEnd();
    site.destroyRecords(site.seqOf(first, "finish"), site.seqOf(first, "clean"));

    assertThat(site.salvageTo(copy).jobs()).containsExactly(Map.entry(first, SalvageOutcome.ENDED));
    assertThat(copy.state().job(second).result()).isEqualTo(JobResult.COMPLETED);
  }

  @Test
  void noCoreIsHeldTwiceEvenIfTheInventoryIsLostToo() throws IOException {
    JobId first = runToItsEnd();
    JobId second = runToItsEnd();
    long lastSeq = site.lastCursor().seq();
    long firstEnds = site.seqOf(first, "finish");
    long firstIsClean = site.seqOf(first, "clean");
    site.destroyRecords(site.seqOf(second, "finish"), lastSeq);
    site.destroyRecords(firstEnds, firstIsClean);
    site.destroyRecords(1, 1);

    assertThat(site.salvageTo(copy).jobs())
        .containsExactly(
            Map.entry(first, SalvageOutcome.ENDED), Map.entry(second, SalvageOutcome.UNCERTAIN));
    try (RunningBackend backend = copy.start()) {
      backend.awaitActive(0);
    }
  }

  @Test
  void aJobThatDependsOnALostOneIsHeld() throws IOException {
    JobId lost;
    JobId dependent;
    try (RunningBackend backend = site.start()) {
      lost = backend.submit(RunningBackend.simulated("1h"));
      dependent = backend.submit(RunningBackend.after(lost, RunningBackend.simulated("1ms")));
    }
    lose(lost, "submit");

    assertThat(site.salvageTo(copy).jobs())
        .containsExactly(
            Map.entry(lost, SalvageOutcome.LOST), Map.entry(dependent, SalvageOutcome.HELD));
    try (RunningBackend backend = copy.start()) {
      backend.runShortJobs(1, 1);
    }
  }

  @Test
  void aDamagedBlobIsFoundAndItsPendingJobIsEnded() throws IOException {
    JobId id;
    try (RunningBackend backend = site.start()) {
      id = backend.submit(RunningBackend.realJob("true"), 0);
    }
    Site.overwrite(site.dir().blobs().resolve("0000000001.blobs"), 12, new byte[2]);

    assertThat(site.verify().problems()).singleElement().asString().contains("blob", id.f58Plain());
    assertThat(site.salvageTo(copy).jobs()).containsExactly(Map.entry(id, SalvageOutcome.ENDED));
    assertThat(copy.verify().problems()).isEmpty();
  }
}
