package dev.daybook.replay.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.Origin;
import dev.daybook.replay.user.UserNames;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A chronicle as the page reads it: in pieces, each with the jobs that have changed since the one
 * before. The last piece has everything else. model.js is the other end.
 */
final class PageData {
  private static final int JOBS_PER_PIECE = 50_000;

  /** The page's clock is right for jobs that were submitted this long before the period. */
  private static final Duration ZONE_MARGIN = Duration.ofDays(400);

  private final Chronicle chronicle;
  private final Origin origin;
  private final String source;
  private final ZoneRules zone;
  private final RootCauseIndex failures;
  private final int inventories;
  private final Rows rows;

  /** The last version of a job that the rows are known to place. */
  private long checked;

  /** {@code source} is the name of the history's file or directory. */
  PageData(Chronicle chronicle, Origin origin, String source, ZoneRules zone) {
    this.chronicle = chronicle;
    this.origin = origin;
    this.source = source;
    this.zone = zone;
    this.failures = new RootCauseIndex(chronicle.jobs::find, chronicle.nodeEvents.changes());
    this.inventories = chronicle.nodes.inventories();
    this.checked = chronicle.jobs.latest();
    this.rows = new Rows(chronicle.nodes.hosts(), chronicle.jobs.all().toList());
    UserNames.learn(chronicle.jobs.all().filter(job -> job.imported() == null).map(Job::userid));
  }

  /** Whether the rows that the page has still place every job. If not, it must start afresh. */
  boolean isCurrent() {
    long since = checked;
    checked = chronicle.jobs.latest();
    return inventories == chronicle.nodes.inventories()
        && chronicle.jobs.after(since).allMatch(version -> rows.places(version.job()));
  }

  JobData jobData(Period period) {
    return new JobData(period, failures, rows);
  }

  /** {@code waitCause} gives a job's main cause of waiting, or nothing if that is not known. */
  ObjectNode piece(
      long version, Period period, List<String> warnings, Function<Job, String> waitCause)
      throws IOException {
    List<JobVersions.Version> changed =
        chronicle.jobs.after(version).limit(JOBS_PER_PIECE).toList();
    ObjectNode piece =
        Json.object()
            .put("version", changed.isEmpty() ? version : changed.get(changed.size() - 1).number());
    ArrayNode jobs = piece.putArray("jobs");
    JobData data = jobData(period);
    for (JobVersions.Version each : changed) {
      jobs.add(data.summary(each.job()).add(waitCause.apply(each.job())));
    }
    if (version == 0) {
      piece.set("rows", rows.toJson());
    }
    return changed.size() == JOBS_PER_PIECE ? piece : piece.set("head", head(period, warnings));
  }

  private ObjectNode head(Period period, List<String> warnings) {
    ObjectNode head =
        Json.object()
            .put("hosts", rows.hostlist())
            .put("source", source)
            .put("kind", origin.kind().label())
            .put("knowsNodeSizes", origin.knowsNodeSizes())
            .put("knowsDownTimes", origin.knowsDownTimes())
            .put("origin", period.from().seconds())
            .put("length", period.offsetOf(period.to()));
    warnings.forEach(head.putArray("warnings")::add);
    chronicle.state().configuration().queues().forEach(head.putArray("queues")::add);
    Stream.concat(chronicle.nodes.toJson(period, rows), chronicle.services.toJson(period))
        .forEach(head.putArray("outages")::add);
    head.set("marks", chronicle.marks.toJson(period));
    return head.set("clock", clock(period));
  }

  /**
   * From each time on: how far the wall clock was ahead of the journal's, and the zone's offset.
   */
  private ArrayNode clock(Period period) {
    ClockOffsets clock = chronicle.state().clock();
    Timestamp first = period.from().minus(ZONE_MARGIN);
    NavigableSet<Timestamp> changes = new TreeSet<>(Set.of(first));
    clock.newestFirst().map(ClockOffsets::since).filter(first::isBefore).forEach(changes::add);
    Instant end = clock.toWall(period.to()).toInstant();
    for (ZoneOffsetTransition next = zone.nextTransition(first.toInstant());
        next != null && !next.getInstant().isAfter(end);
        next = zone.nextTransition(next.getInstant())) {
      changes.add(clock.toJournal(Timestamp.ofSeconds((double) next.toEpochSecond())));
    }
    ArrayNode json = Json.array();
    for (Timestamp time : changes) {
      json.addArray()
          .add(period.offsetOf(time))
          .add(Fsd.seconds(clock.asOf(time).current()))
          .add(zone.getOffset(clock.toWall(time).toInstant()).getTotalSeconds());
    }
    return json;
  }
}
