package dev.daybook.replay.rebuild;

import dev.daybook.journal.JournalReader;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The history in a state directory, whether its backend is running, crashed or elsewhere. A damaged
 * one is read as far as it can be, with a warning that says where that was.
 */
public final class JournalHistory implements History {
  private final StateDirectory dir;
  private final Consumer<String> warnings;
  private final Progress progress;
  private @Nullable HistoryExtent extent;

  public JournalHistory(StateDirectory dir, Consumer<String> warnings, Progress progress)
      throws IOException {
    Records.requireJournal(dir);
    Set<String> given = new HashSet<>();
    this.dir = dir;
    this.progress = progress;
    // One question may read the same records twice.
    this.warnings =
        warning -> {
          if (given.add(warning)) {
            warnings.accept(warning);
          }
        };
    JournalReader.lostBeginning(dir).ifPresent(this.warnings);
  }

  @Override
  public Origin origin() {
    return Origin.JOURNAL;
  }

  public StateDirectory directory() {
    return dir;
  }

  @Override
  public HistoryExtent extent() throws IOException {
    if (extent == null) {
      extent = HistoryExtent.of(dir);
    }
    return extent;
  }

  @Override
  public Scene at(Until until) throws IOException {
    return new JobHistory(this, until);
  }

  @Override
  public State read(Until from, Until to, Observer observer) throws IOException {
    Rebuild start;
    try {
      start = nearest(from);
    } catch (ReplayStart.NotKeptException e) {
      start = nearest(Until.seq(e.oldestSeq()));
    }
    observer.begin(start.state());
    observer.atRecord(start.seq());
    return advance(start, to, observer).state();
  }

  Rebuild nearest(Until until) throws IOException {
    return ReplayStart.nearest(
        dir,
        until,
        until.time().equals(Timestamp.NEVER) ? ClockOffsets.NONE : extent().clock(),
        warnings);
  }

  Rebuild advance(Rebuild start, Until until, Observer observer) {
    return start.advance(
        dir,
        until,
        observer,
        progress,
        (seq, damage) ->
            warnings.accept(
                "read as far as record " + seq + ", and stopped: " + damage.getMessage()));
  }

  public void warn(String warning) {
    warnings.accept(warning);
  }
}
