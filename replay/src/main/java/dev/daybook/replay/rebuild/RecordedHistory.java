package dev.daybook.replay.rebuild;

import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobTable;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.state.State;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A history that is held in memory, such as an imported one. Its records must all apply. */
public record RecordedHistory(List<Transaction> records) implements History {
  private record Folded(State state, long seq) implements Scene {
    @Override
    public Optional<Job> find(JobId id) {
      return Optional.ofNullable(state.jobs().find(id));
    }

    @Override
    public Jobs select(Predicate<Job> filter) {
      JobTable chosen = new JobTable();
      state.jobs().stream().filter(filter).forEach(chosen::put);
      return chosen;
    }
  }

  @Override
  public HistoryExtent extent() {
    return new HistoryExtent(
        ClockOffsets.NONE,
        records.isEmpty() ? Timestamp.EPOCH : records.get(records.size() - 1).time());
  }

  @Override
  public Scene at(Until until) {
    return fold(until, Observer.NONE);
  }

  @Override
  public State read(Until from, Until to, Observer observer) {
    return fold(to, observer).state;
  }

  private Folded fold(Until until, Observer observer) {
    State state = new State();
    observer.begin(state);
    int seq = 0;
    while (seq < records.size() && until.includes(seq + 1L, records.get(seq).time())) {
      Rebuild.apply(state, records.get(seq++), observer);
    }
    return new Folded(state, seq);
  }
}
