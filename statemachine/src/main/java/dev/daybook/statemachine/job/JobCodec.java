package dev.daybook.statemachine.job;

import dev.daybook.statemachine.codec.Decoder;
import dev.daybook.statemachine.codec.Encoder;
import dev.daybook.statemachine.codec.JobEventCodec;
import dev.daybook.statemachine.codec.JobspecCodec;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Jobs in a snapshot. A job is stored as its submission and its eventlog, and restored by the same
 * code that applied those events, so there is no second account of it to drift. Each instance codes
 * one chunk, within which equal jobspecs and the times of restarts are written once.
 */
public final class JobCodec {
  // The bits that say what ends a job's entry.
  private static final int HAS_HOLD = 1;
  private static final int HAS_VOLATILE_MEMOS = 2;
  private static final int HAS_RESTARTS = 4;
  private static final int HAS_USAGE = 8;

  /** A job as its eventlog left it. Those of an array have the same, and need not replay it. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Model(Job job, byte[] events) {
    boolean fits(Timestamp submitted, JobEvent.Submit submit, byte[] otherEvents) {
      return job.submitted().equals(submitted)
          && job.submit().urgency() == submit.urgency()
          && job.submit().jobspec().equals(submit.jobspec())
          && Arrays.equals(events, otherEvents);
    }
  }

  private final Map<Jobspec, Integer> numbers = new HashMap<>();
  private final List<Jobspec> jobspecs = new ArrayList<>();
  private final InstantsCodec instants = new InstantsCodec();
  private @Nullable Jobspec previousJobspec;
  private int previousNumber;
  private RestartEvents previousRestarts = RestartEvents.NONE;
  private long previousId;
  private @Nullable Model model;

  public void write(Encoder out, Job job) {
    writeJobspec(out, job.submit().jobspec());
    JobEventCodec.writeSubmit(out, job.submit())
        .signed(job.id().value() - previousId)
        .time(job.submitted())
        .optional(job.details.alloc, JobEventCodec::write)
        .block(job.eventlog.packed())
        .signed(job.priority)
        .optional(job.estimate.equals(Timestamp.NEVER) ? null : job.estimate, Encoder::time)
        .unsigned(
            (job.details.hold == null ? 0 : HAS_HOLD)
                | (job.details.usage == null ? 0 : HAS_USAGE)
                | (job.details.recentMemos == null ? 0 : HAS_VOLATILE_MEMOS)
                | (job.restarts.isEmpty() ? 0 : HAS_RESTARTS));
    if (!job.restarts.isEmpty()) {
      job.restarts.write(out, instants);
    }
    if (job.details.hold != null) {
      JobEventCodec.write(out, job.details.hold);
    }
    if (job.details.recentMemos != null) {
      out.block(job.details.recentMemos.packed());
    }
    if (job.details.usage != null) {
      JobEventCodec.write(out, job.details.usage);
    }
    previousId = job.id().value();
  }

  private void writeJobspec(Encoder out, Jobspec jobspec) {
    int fresh = numbers.size();
    // Comparing with the last is much cheaper than hashing, and jobs come in runs.
    if (!jobspec.equals(previousJobspec)) {
      previousNumber = numbers.computeIfAbsent(jobspec, unused -> fresh);
    }
    previousJobspec = jobspec;
    out.unsigned(previousNumber);
    if (previousNumber == fresh) {
      JobspecCodec.write(out, jobspec);
    }
  }

  public Job read(Decoder in) {
    Job job = readLogged(in);
    // The latest priority and estimate are in the journal but not in the eventlog, so they are
    // stored apart.
    long priority = in.signed();
    Timestamp estimate = Objects.requireNonNullElse(in.optional(Decoder::time), Timestamp.NEVER);
    int parts = in.unsignedInt();
    if (parts > (HAS_HOLD | HAS_VOLATILE_MEMOS | HAS_RESTARTS | HAS_USAGE)) {
      throw new FormatException("a job has a part that is not known to this Daybook");
    }
    if ((parts & HAS_RESTARTS) != 0) {
      previousRestarts = previousRestarts.readNext(in, instants);
      job.restarts = previousRestarts;
      // A restart and the priority after it leave a job as it was, but for that priority.
      if (job.restarts.awaitsPriority()) {
        JobMachine.advance(job, job.lastLogged, JobEvent.Plain.FLUX_RESTART);
      }
    }
    job.priority = priority;
    job.estimate = estimate;
    if ((parts & HAS_HOLD) != 0) {
      JobMachine.advance(job, job.lastLogged, JobEventCodec.read(in, JobEventType.DISPATCH));
    }
    if ((parts & HAS_VOLATILE_MEMOS) != 0) {
      job.changeDetails().recentMemos = Eventlog.of(in.block());
    }
    if ((parts & HAS_USAGE) != 0) {
      job.changeDetails().usage = (JobEvent.Measured) JobEventCodec.read(in, JobEventType.USAGE);
    }
    return job;
  }

  private Job readLogged(Decoder in) {
    JobEvent.Submit submit = JobEventCodec.readSubmit(in, readJobspec(in));
    previousId += in.signed();
    JobId id = new JobId(previousId);
    Timestamp submitted = in.time();
    JobEvent.Alloc alloc =
        in.optional(from -> (JobEvent.Alloc) JobEventCodec.read(from, JobEventType.ALLOC));
    byte[] events = in.block();
    if (alloc != null) {
      return replay(new Job(id, submitted, submit), alloc, events);
    }
    if (model == null || !model.fits(submitted, submit, events)) {
      model = new Model(replay(new Job(id, submitted, submit), null, events), events);
    }
    return model.job.twin(id, submit);
  }

  private static Job replay(Job job, JobEvent.@Nullable Alloc alloc, byte[] events) {
    Eventlog stored = Eventlog.of(events);
    stored.forEach(
        job.submitted(),
        alloc,
        (time, event) -> {
          if (job.restarts.takes(job.state, event.type())) {
            job.restarts = job.restarts.append(time, event);
          } else {
            job.restarts = RestartEvents.NONE;
            job.lastLogged = time;
          }
          JobMachine.advance(job, time, event);
        });
    // Older snapshots have the last restarts packed with the other events.
    job.eventlog = job.restarts.isEmpty() ? stored : stored.without(job.restarts, job.lastLogged);
    return job;
  }

  private Jobspec readJobspec(Decoder in) {
    int number = in.unsignedInt();
    if (number > jobspecs.size()) {
      throw new FormatException("a job names a jobspec that has not been given");
    }
    if (number == jobspecs.size()) {
      jobspecs.add(JobspecCodec.read(in));
    }
    return jobspecs.get(number);
  }
}
