package dev.daybook.replay.rebuild;

import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.JobTable;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.state.State;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A history whose records are made or unpacked anew for each reading, as an imported one's are.
 * They must all apply. Like a backend, a reading purges all but the latest inactive jobs, so its
 * memory does not grow with the history.
 *
 * @param size how many records there are
 */
public record RecordedHistory(
    Iterable<Transaction> records, long size, Timestamp end, Origin origin, Progress progress)
    implements History {
  private static final int INACTIVE_JOBS_KEPT = 1000;

  private record Folded(State state, long seq) {}

  @Override
  public HistoryExtent extent() {
    return new HistoryExtent(ClockOffsets.NONE, end);
  }

  @Override
  public Scene at(Until until) {
    return new LazyScene(until);
  }

  @Override
  public State read(Until from, Until to, Observer observer) {
    return fold(to, observer, state -> false).state;
  }

  private Folded fold(Until until, Observer observer, Predicate<State> isEnough) {
    State state = new State();
    Queue<JobId> inactive = new ArrayDeque<>();
    observer.begin(state);
    observer.atRecord(0);
    long seq = 0;
    try (ReadAhead<Transaction> ahead = new ReadAhead<>(records.iterator())) {
      while (ahead.hasNext()) {
        Transaction record = ahead.next();
        if (!until.includes(seq + 1, record.time()) || isEnough.test(state)) {
          break;
        }
        Rebuild.apply(state, withPurges(record, inactive, state), observer);
        observer.atRecord(++seq);
        progress.reached(seq, size);
      }
    }
    return new Folded(state, seq);
  }

  private static Transaction withPurges(Transaction record, Queue<JobId> inactive, State state) {
    List<Entry> purges = new ArrayList<>(0);
    while (inactive.size() > INACTIVE_JOBS_KEPT) {
      JobId oldest = inactive.remove();
      if (state.jobs().find(oldest) != null) {
        purges.add(new Entry.OfJob(oldest, JobEvent.Plain.PURGE));
      }
    }
    for (Entry entry : record.entries()) {
      if (entry instanceof Entry.OfJob ofJob && ofJob.event().type() == JobEventType.CLEAN) {
        inactive.add(ofJob.id());
      }
    }
    if (purges.isEmpty()) {
      return record;
    }
    purges.addAll(record.entries());
    return new Transaction(record.time(), purges);
  }

  /** It folds only when asked, since a listing's own fold gives the state too. */
  private final class LazyScene implements Scene {
    private final Until until;
    private @Nullable Folded folded;

    /**
     * The jobs as the last purged one that was sought ended. Those that it depended on are likely
     * among them.
     */
    private Jobs earlier = new JobTable();

    LazyScene(Until until) {
      this.until = until;
    }

    private Folded folded() {
      if (folded == null) {
        folded = fold(until, Observer.NONE, state -> false);
      }
      return folded;
    }

    @Override
    public State state() {
      return folded().state;
    }

    @Override
    public long seq() {
      return until.equals(Until.END) ? size : folded().seq;
    }

    @Override
    public Optional<Job> find(JobId id) {
      Job inMemory = state().jobs().find(id);
      if (inMemory != null || state().purged() == 0) {
        return Optional.ofNullable(inMemory);
      }
      if (!hasEnded(earlier.find(id))) {
        earlier = fold(until, Observer.NONE, state -> hasEnded(state.jobs().find(id))).state.jobs();
      }
      return Optional.ofNullable(earlier.find(id));
    }

    private static boolean hasEnded(@Nullable Job job) {
      return job != null && job.state() == JobState.INACTIVE;
    }

    @Override
    public Jobs select(Predicate<Job> filter) {
      JobTable chosen = new JobTable();
      Consumer<Job> choose =
          job -> {
            if (filter.test(job)) {
              chosen.put(job);
            }
          };
      if (folded == null || folded.state.purged() > 0) {
        folded = fold(until, JobHistory.onPurge(choose), state -> false);
      }
      state().jobs().forEach(choose);
      return chosen;
    }
  }
}
