package dev.daybook.replay.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.why.NodeEvents;
import dev.daybook.replay.why.WaitTracker;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.io.Writer;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A period of history, ready to be written as a page. For one thread at a time. */
public final class IncidentReport {
  private static final long EXACT_LOOKS = 1_000_000;

  /** Jobs' details are packed this many together, and the page unpacks only those it shows. */
  private static final int JOBS_PER_BLOCK = 500;

  private final JobCollector chronicle;
  private final Outages outages = new Outages();
  private final NodeEvents nodeEvents = new NodeEvents();
  private final WaitTracker waits;
  private final Period period;
  private final List<Job> jobs;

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
    JobCollector seen = new JobCollector(since);
    chronicle = seen;
    waits = new WaitTracker(id -> seen.hasBegun() || carriedOver.contains(id), EXACT_LOOKS);
    history.read(
        from,
        Until.time(until),
        Observer.both(Observer.both(seen, waits), Observer.both(nodeEvents, outages)));
    period = seen.period(until);
    waits.beforeRecord(period.to());
    jobs = seen.jobsIn(period);
  }

  public int jobCount() {
    return jobs.size();
  }

  /**
   * Writes the whole page. Its times are at the offset that the zone had as the period ended.
   *
   * @param warnings about the source
   */
  public void write(String title, List<String> warnings, ZoneRules zone, Writer out)
      throws IOException {
    RootCauseIndex failures = new RootCauseIndex(chronicle.jobs(), nodeEvents.changes());
    Rows rows = new Rows(outages.hosts(), jobs);
    JobData data = new JobData(period, waits, failures, rows);
    ZoneOffset offset = zone.getOffset(period.to().toInstant());

    ObjectNode summary =
        Json.object()
            .put("title", title)
            .put("origin", period.from().seconds())
            .put("length", period.offsetOf(period.to()))
            .put("utcOffset", offset.getTotalSeconds())
            .put("zone", ZoneId.ofOffset("UTC", offset).getId())
            .put("exact", waits.isExact())
            .put("jobsPerBlock", JOBS_PER_BLOCK);
    warnings.forEach(summary.putArray("warnings")::add);
    ArrayNode listed = summary.putArray("jobs");
    for (Job job : jobs) {
      listed.add(data.summary(job));
    }
    summary.set("clockSteps", chronicle.clockSteps(period));
    summary.set("marks", chronicle.marks(period));
    summary.set("rows", rows.toJson());
    summary.set("outages", outages.toJson(period, rows));

    Page page = new Page(out);
    page.begin();
    page.data("summary", summary);
    for (int first = 0; first < jobs.size(); first += JOBS_PER_BLOCK) {
      ArrayNode block = Json.array();
      for (Job job : jobs.subList(first, Math.min(first + JOBS_PER_BLOCK, jobs.size()))) {
        block.add(data.details(job));
      }
      page.data("details-" + first / JOBS_PER_BLOCK, block);
    }
    page.end();
  }
}
