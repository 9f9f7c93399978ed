package dev.daybook.replay.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.rebuild.Origin;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.why.Cause;
import dev.daybook.replay.why.Explanation;
import dev.daybook.replay.why.Interval;
import dev.daybook.replay.why.WaitTracker;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.time.zone.ZoneRules;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A period of history, ready to be written as a page. For one thread at a time. */
public final class IncidentReport {
  private static final long EXACT_LOOKS = 1_000_000;

  /** Jobs' details are packed this many together, and the page unpacks only those it shows. */
  private static final int JOBS_PER_BLOCK = 500;

  private final Origin origin;
  private final Chronicle chronicle;
  private final WaitTracker waits;
  private final Period period;

  /** Reads the period between two of the journal's times. EPOCH and NEVER leave an end open. */
  public IncidentReport(History history, Timestamp since, Timestamp until) throws IOException {
    // Jobs that were active as the period began are followed from their submission.
    Set<JobId> carriedOver = new HashSet<>();
    Until from = Until.seq(0);
    if (since.isAfter(Timestamp.EPOCH)) {
      State then = history.read(Until.time(since), Until.time(since), Observer.NONE);
      Timestamp earliest = since;
      for (Job job : then.jobs()) {
        if (job.state().isActive()) {
          carriedOver.add(job.id());
          earliest = Timestamp.min(earliest, job.submitted());
        }
      }
      from = Until.time(new Timestamp(earliest.micros() - 1));
    }
    Chronicle seen = new Chronicle(since);
    origin = history.origin();
    chronicle = seen;
    waits = new WaitTracker(id -> seen.hasBegun() || carriedOver.contains(id), EXACT_LOOKS);
    history.read(
        from,
        Until.time(until),
        origin.kind().isLog() ? seen.observer() : Observer.both(seen.observer(), waits));
    period = seen.period(until);
    waits.beforeRecord(period.to());
    seen.lookPast(until, history);
  }

  public int jobCount() {
    return chronicle.jobs.size();
  }

  /**
   * Writes the whole page.
   *
   * @param source the name of the history's file or directory
   * @param warnings about the source
   */
  public void write(String source, List<String> warnings, ZoneRules zone, Writer out)
      throws IOException {
    PageData data = new PageData(chronicle, origin, source, zone);
    Page page = new Page(false);
    out.write(page.head());
    ObjectNode piece = Json.object();
    for (int count = 0; !piece.has("head"); count++) {
      piece = data.piece(piece.path("version").asLong(), period, warnings, this::mainCauseOfWait);
      piece.put("jobsPerBlock", JOBS_PER_BLOCK).put("isSampled", !waits.isExact());
      out.write(Page.data("history-" + count, piece));
    }
    JobData jobData = data.jobData(period);
    List<Job> jobs = chronicle.jobs.all().toList();
    for (int first = 0; first < jobs.size(); first += JOBS_PER_BLOCK) {
      ArrayNode block = Json.array();
      for (Job job : jobs.subList(first, Math.min(first + JOBS_PER_BLOCK, jobs.size()))) {
        block.add(jobData.details(job, waitOf(job)));
      }
      out.write(Page.data("details-" + first / JOBS_PER_BLOCK, block));
    }
    out.write(page.tail());
  }

  private List<Interval> waitOf(Job job) {
    return job.imported() != null
        ? Explanation.waitOfLogged(job, period.to())
        : waits.of(job.id(), period.to());
  }

  private String mainCauseOfWait(Job job) {
    Map<Cause, Duration> totals = new EnumMap<>(Cause.class);
    for (Interval interval : waitOf(job)) {
      totals.merge(interval.reason().cause(), interval.from().until(interval.to()), Duration::plus);
    }
    return totals.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(longest -> longest.getKey().label())
        .orElse("");
  }
}
