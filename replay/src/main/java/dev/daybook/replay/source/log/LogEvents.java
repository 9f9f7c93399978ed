package dev.daybook.replay.source.log;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEvent.Plain;
import dev.daybook.statemachine.event.UnknownFact;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.jobspec.FluxJobspecs;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes the events of RFC 21 for a job of a log, and marks what in them the log did not tell. For
 * one reading.
 */
final class LogEvents {
  private static final String NO_NAME = "(unknown)";
  private static final int MAX_JOBSPECS = 1 << 16;
  private static final JobEvent NO_PRIORITY = new JobEvent.Priority(0);

  private record Asked(long limitSeconds, String queue, String bank, long array) {}

  private final LogHosts hosts;
  private final long endOfLog;
  private final Map<Asked, Jobspec> jobspecs = new HashMap<>();
  private final Map<String, Long> standIns = new HashMap<>();

  LogEvents(LogHosts hosts, long endOfLog) {
    this.hosts = hosts;
    this.endOfLog = endOfLog;
  }

  List<JobEvent> at(Milestone milestone, LoggedJob job) {
    return switch (milestone) {
      case SUBMISSION -> List.of(submit(job), imported(job), Plain.VALIDATE);
      case ELIGIBILITY ->
          List.of(
              Plain.DEPEND, job.priority < 0 ? NO_PRIORITY : new JobEvent.Priority(job.priority));
      case START -> List.of(hosts.alloc(job.hosts), Plain.START);
      case END -> end(job);
    };
  }

  private JobEvent submit(LoggedJob job) {
    long userid =
        job.userid >= 0
            ? job.userid
            : standIns.computeIfAbsent(
                job.user, unused -> JobEvent.Submit.UNKNOWN_USER + 1 + standIns.size());
    if (jobspecs.size() == MAX_JOBSPECS) {
      jobspecs.clear();
    }
    Asked asked =
        new Asked(
            Math.max(0, job.limitSeconds),
            job.queue,
            job.bank,
            job.isInArray ? job.number : LoggedJob.NONE);
    return new JobEvent.Submit(
        userid,
        JobEvent.Urgency.DEFAULT,
        0,
        jobspecs.computeIfAbsent(asked, LogEvents::jobspec),
        job.name.isEmpty() ? null : job.name,
        job.isInArray ? job.index : -1,
        null);
  }

  /** It has no tasks, as a log does not say what shape a job asked for. */
  private static Jobspec jobspec(Asked asked) {
    ObjectNode document = Json.object();
    ObjectNode system =
        document.putObject("attributes").putObject("system").put("duration", asked.limitSeconds);
    if (!asked.queue.isEmpty()) {
      system.put("queue", asked.queue);
    }
    if (!asked.bank.isEmpty()) {
      system.put("bank", asked.bank);
    }
    if (asked.array >= 0) {
      system.putObject("array").put("id", Long.toString(asked.array));
    }
    return FluxJobspecs.read(document).jobspec();
  }

  private JobEvent imported(LoggedJob job) {
    long span = (job.ended >= 0 ? job.ended : endOfLog) - job.started;
    double share =
        job.started < 0 || job.ranSeconds < 0 || span <= 0 ? 1 : (double) job.ranSeconds / span;
    int unknown =
        UnknownFact.CORE_IDS.bit()
            | bitIf(job.userid < 0, UnknownFact.USERID)
            | bitIf(job.user.isEmpty(), UnknownFact.USER)
            | bitIf(job.started >= 0 && job.hosts.isEmpty(), UnknownFact.HOSTS)
            | bitIf(job.gpus < 0, UnknownFact.GPUS)
            | bitIf(job.priority < 0, UnknownFact.PRIORITY)
            | bitIf(job.limitSeconds < 0, UnknownFact.TIME_LIMIT)
            | bitIf(!job.knowsWait, UnknownFact.WAIT)
            | bitIf(share < 1, UnknownFact.SUSPENSION_TIMES);
    String user =
        !job.user.isEmpty() ? job.user : job.userid >= 0 ? Long.toString(job.userid) : NO_NAME;
    return new JobEvent.Imported(
        job.sourceId,
        user,
        job.nodes,
        job.cores,
        Math.max(0, job.gpus),
        job.memoryBytes,
        hosts.coresByRank(job),
        share,
        unknown);
  }

  private static int bitIf(boolean isUnknown, UnknownFact fact) {
    return isUnknown ? fact.bit() : 0;
  }

  private static List<JobEvent> end(LoggedJob job) {
    List<JobEvent> events = new ArrayList<>();
    boolean ran = job.started >= 0;
    if (ran && (job.cpuMicros > 0 || job.maxRssBytes > 0)) {
      events.add(
          new JobEvent.Measured(Duration.of(job.cpuMicros, ChronoUnit.MICROS), job.maxRssBytes));
    }
    if (!job.exception.isEmpty() || !ran || job.waitStatus < 0) {
      boolean isNamed = !job.exception.isEmpty();
      events.add(
          new JobEvent.Raised(
              isNamed ? job.exception : "unknown",
              JobEvent.Raised.FATAL,
              isNamed ? job.note : "the log does not say how it failed",
              JobEvent.Submit.UNKNOWN_USER));
    }
    if (ran && job.waitStatus >= 0) {
      events.add(new JobEvent.Finish(job.waitStatus));
    }
    if (ran) {
      events.add(Plain.FREE);
    }
    events.add(Plain.CLEAN);
    return events;
  }
}
