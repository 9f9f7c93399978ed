package dev.daybook.replay.web;

import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.JournalHistory;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.why.Explanation;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.IllegalEventException;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.io.IOException;
import java.time.zone.ZoneRules;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * A history, held for pages to ask about. A journal is read on at each question. Waits are
 * explained only when a job is asked for, so that the first answer is quick.
 */
public final class WebView implements WebAnswers {
  /** A job, its events and its place in the state take less heap than this. */
  private static final int BYTES_PER_JOB = 2048;

  /** A browser holds about this many. */
  private static final int MAX_JOBS = 2_000_000;

  private final Set<String> warnings = new LinkedHashSet<>();
  private final String source;
  private final ZoneRules zone;
  private final Timestamp until;
  private final int maxJobs;
  private History history;
  private Timestamp since;
  private Chronicle chronicle;
  private @Nullable JournalFollower follower;
  private @Nullable PageData data;
  private String edition = "";
  private Timestamp origin = Timestamp.EPOCH;

  /**
   * Reads the period between two of the journal's times. EPOCH and NEVER leave an end open.
   *
   * @param source the name of the history's file or directory
   * @param known the warnings that opening it gave
   */
  public WebView(
      History history,
      String source,
      List<String> known,
      Timestamp since,
      Timestamp until,
      ZoneRules zone)
      throws IOException {
    this(
        history,
        source,
        known,
        new Period(since, until),
        zone,
        (int) Math.min(MAX_JOBS, Runtime.getRuntime().maxMemory() / BYTES_PER_JOB));
  }

  WebView(
      History history,
      String source,
      List<String> known,
      Period wanted,
      ZoneRules zone,
      int maxJobs)
      throws IOException {
    this.history = history;
    this.source = source;
    this.since = wanted.from();
    this.until = wanted.to();
    this.zone = zone;
    this.maxJobs = maxJobs;
    this.chronicle = new Chronicle(since);
    warnings.addAll(known);
    read();
  }

  private void read() throws IOException {
    close();
    data = null;
    Until end = Until.time(until);
    if (history instanceof JournalHistory journal) {
      history = new JournalHistory(journal.directory(), warnings::add, (seq, total) -> {});
      end = new Until(JournalFollower.safeEnd(journal.directory()).seq(), until);
    }
    while (!readWithinLimit(end)) {
      keepTheLaterHalf();
    }
    chronicle.lookPast(until, history);
    if (history instanceof JournalHistory journal && until.equals(Timestamp.NEVER)) {
      follower = new JournalFollower(journal.directory(), chronicle);
    }
  }

  private boolean readWithinLimit(Until end) throws IOException {
    Chronicle reading = new Chronicle(since);
    chronicle = reading;
    Observer limit =
        new Observer() {
          @Override
          public void onRecord() {
            if (reading.jobs.size() > maxJobs) {
              throw new CancellationException();
            }
          }
        };
    try {
      history.read(Until.time(since), end, Observer.both(reading.observer(), limit));
      return true;
    } catch (CancellationException full) {
      return false;
    }
  }

  private void keepTheLaterHalf() throws IOException {
    List<Timestamp> ends =
        chronicle
            .jobs
            .all()
            .map(job -> job.entered(JobState.INACTIVE))
            .filter(Objects::nonNull)
            .sorted()
            .toList();
    if (ends.isEmpty()) {
      throw new IOException(
          "more than " + maxJobs + " jobs were active at once, which is too many to show");
    }
    since = new Timestamp(ends.get(Math.min(ends.size() - 1, maxJobs / 2)).micros() + 1);
    warnings.add(
        "it has more than %s jobs, so only its latest part is shown; daybook web --since and --until show another"
            .formatted(maxJobs));
  }

  @Override
  public byte[] history(String known, long version) throws IOException {
    Period period = catchUp();
    PageData current = data;
    if (current == null || !period.from().equals(origin) || !current.isCurrent()) {
      current = new PageData(chronicle, history.origin(), source, zone);
      data = current;
      origin = period.from();
      edition = UUID.randomUUID().toString();
    }
    ObjectNode piece =
        current.piece(
            known.equals(edition) ? version : 0, period, List.copyOf(warnings), job -> "");
    if (follower != null) {
      piece.put("isRunning", follower.isBackendRunning());
    }
    return Page.gzip(piece.put("edition", edition));
  }

  private Period catchUp() throws IOException {
    if (follower == null) {
      return chronicle.period(until);
    }
    try {
      Timestamp end = follower.catchUp();
      if (chronicle.jobs.size() <= maxJobs) {
        return chronicle.period(end);
      }
      keepTheLaterHalf();
      read();
    } catch (IOException | IllegalEventException e) {
      // Retention may have overtaken the reader. If a new reading gets no further, it is damage.
      long reached = chronicle.seq();
      read();
      if (chronicle.seq() == reached) {
        warnings.add("the journal cannot be followed further: " + e.getMessage());
        close();
      }
    }
    return chronicle.period(until);
  }

  @Override
  public byte[] job(JobId id) throws IOException {
    Period period = catchUp();
    Job job = chronicle.jobs.find(id);
    if (job == null || data == null) {
      return Page.gzip(NullNode.getInstance());
    }
    return Page.gzip(
        data.jobData(period)
            .details(job, Explanation.waitOf(job, history, chronicle.seq(), period.to())));
  }

  @Override
  public void close() throws IOException {
    if (follower != null) {
      follower.close();
      follower = null;
    }
  }
}
