package dev.daybook.replay.export;

import static java.util.Objects.requireNonNull;

import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.usage.Charge;
import dev.daybook.replay.user.UserNames;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.UnknownFact;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobSize;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Writes the jobs that have ended as Open XDMoD's Slurm shredder takes them: 26 fields, with times
 * in UTC.
 */
public final class SacctExport implements Observer {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final Pattern NOT_IN_A_FIELD = Pattern.compile("[|\\p{Cc}\\p{Zl}\\p{Zp}]");
  private static final Map<String, String> STATES =
      Map.of("oom", "OUT_OF_MEMORY", "node-failure", "NODE_FAIL", "preempt", "PREEMPTED");

  private final Timestamp since;
  private final Timestamp until;
  private final Writer out;
  private long written;

  private SacctExport(Timestamp since, Timestamp until, Writer out) {
    this.since = since;
    this.until = until;
    this.out = out;
  }

  /**
   * Writes the jobs that became inactive from one date until just before another, and returns how
   * many.
   */
  public static long write(
      History history, Until last, Timestamp since, Timestamp until, Writer out)
      throws IOException {
    SacctExport export = new SacctExport(since, until, out);
    history.read(Until.time(history.extent().clock().toJournal(since)), last, export);
    return export.written;
  }

  @Override
  public void begin(State state) {
    state.jobs().stream().filter(job -> job.state() == JobState.INACTIVE).forEach(this::add);
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (event.type() == JobEventType.CLEAN) {
      add(after);
    }
  }

  private void add(Job job) {
    Timestamp inactive = job.dated(requireNonNull(job.entered(JobState.INACTIVE)));
    if (!inactive.isBefore(since) && inactive.isBefore(until)) {
      try {
        out.write(
            fields(job).stream()
                .map(field -> NOT_IN_A_FIELD.matcher(field).replaceAll("_"))
                .collect(Collectors.joining("|", "", "\n")));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      written++;
    }
  }

  /**
   * XDMoD takes a job's group for its principal investigator, so the bank is given as the group
   * too.
   */
  private static List<String> fields(Job job) {
    Charge charge = Charge.of(job, job.submitted());
    JobSize size = charge.size();
    String id =
        job.imported() != null && job.imported().sourceId().matches("\\d+")
            ? job.imported().sourceId()
            : job.id().decimal();
    String memory = size.memoryBytes() == 0 ? "" : (size.memoryBytes() >> 20) + "M";
    String resources =
        "cpu="
            + size.cores()
            + (size.gpus() > 0 ? ",gres/gpu=" + size.gpus() : "")
            + (memory.isEmpty() ? "" : ",mem=" + memory)
            + ",node="
            + size.nodes();
    int status = job.waitStatus().orElse(0);
    Duration limit = job.jobspec().duration();
    return List.of(
        id,
        id,
        "daybook",
        job.queue(),
        "",
        charge.bank(),
        charge.bank(),
        "",
        UserNames.of(job),
        job.lacks(UnknownFact.USERID) ? "" : Long.toString(job.userid()),
        date(job, JobState.NEW),
        date(job, JobState.PRIORITY),
        date(job, job.wasAllocated() ? JobState.RUN : JobState.CLEANUP),
        date(job, JobState.CLEANUP),
        span(Math.round(charge.seconds())),
        (status >> 8) + ":" + (status & 0x7F),
        state(job),
        Integer.toString(size.nodes()),
        Long.toString(size.cores()),
        Long.toString(size.cores()),
        memory,
        resources,
        job.wasAllocated() ? resources : "",
        job.lacks(UnknownFact.TIME_LIMIT)
            ? ""
            : limit.isZero() ? "UNLIMITED" : span(limit.toSeconds()),
        !job.wasAllocated() ? "None assigned" : job.grantedResources().nodelist(),
        job.name());
  }

  private static String state(Job job) {
    JobEvent.Raised raised = job.worstException();
    return switch (requireNonNull(job.result())) {
      case COMPLETED -> "COMPLETED";
      case CANCELED -> "CANCELLED";
      case TIMEOUT -> "TIMEOUT";
      case FAILED ->
          raised == null ? "FAILED" : STATES.getOrDefault(raised.exceptionType(), "FAILED");
    };
  }

  private static String date(Job job, JobState state) {
    Timestamp entered = job.entered(state);
    return entered == null ? "Unknown" : TIME.format(job.dated(entered).toInstant());
  }

  private static String span(long seconds) {
    return (seconds < 86_400 ? "" : seconds / 86_400 + "-")
        + String.format(
            Locale.ROOT, "%02d:%02d:%02d", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
  }
}
