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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Jobs in a snapshot. A job is stored as its submission and its eventlog, and restored by the same
 * code that applied those events, so there is no second account of it to drift. Each instance codes
 * one chunk, within which equal jobspecs are written once.
 */
public final class JobCodec {
  // The bits that say what ends a job's entry.
  private static final int HAS_HOLD = 1;
  private static final int HAS_VOLATILE_MEMOS = 2;

  private final Map<Jobspec, Integer> numbers = new HashMap<>();
  private final List<Jobspec> jobspecs = new ArrayList<>();
  private long previousId;

  public void write(Encoder out, Job job) {
    Jobspec jobspec = job.submit().jobspec();
    Integer known = numbers.putIfAbsent(jobspec, numbers.size());
    if (known == null) {
      JobspecCodec.write(out.unsigned(numbers.size() - 1), jobspec);
    } else {
      out.unsigned(known);
    }
    JobEventCodec.writeSubmit(out, job.submit())
        .signed(job.id().value() - previousId)
        .time(job.submitted())
        .optional(job.alloc, JobEventCodec::write)
        .block(job.eventlog.packed())
        .signed(job.priority)
        .optional(job.estimate.equals(Timestamp.NEVER) ? null : job.estimate, Encoder::time)
        .unsigned(
            (job.hold == null ? 0 : HAS_HOLD) | (job.recentMemos == null ? 0 : HAS_VOLATILE_MEMOS));
    if (job.hold != null) {
      JobEventCodec.write(out, job.hold);
    }
    if (job.recentMemos != null) {
      out.block(job.recentMemos.packed());
    }
    previousId = job.id().value();
  }

  public Job read(Decoder in) {
    int number = in.unsignedInt();
    if (number > jobspecs.size()) {
      throw new FormatException("a job names a jobspec that has not been given");
    }
    if (number == jobspecs.size()) {
      jobspecs.add(JobspecCodec.read(in));
    }
    JobEvent.Submit submit = JobEventCodec.readSubmit(in, jobspecs.get(number));
    previousId += in.signed();
    Job job = new Job(new JobId(previousId), in.time(), submit);
    JobEvent.Alloc alloc =
        in.optional(from -> (JobEvent.Alloc) JobEventCodec.read(from, JobEventType.ALLOC));
    job.eventlog = Eventlog.of(in.block());
    job.eventlog.forEach(
        job.submitted(),
        alloc,
        (time, event) -> JobMachine.advance(job, time, event).lastLogged = time);
    // These are in the journal but not in the eventlog.
    job.priority = in.signed();
    job.estimate = Objects.requireNonNullElse(in.optional(Decoder::time), Timestamp.NEVER);
    int parts = in.unsignedInt();
    if (parts > (HAS_HOLD | HAS_VOLATILE_MEMOS)) {
      throw new FormatException("a job has a part that is not known to this Daybook");
    }
    if ((parts & HAS_HOLD) != 0) {
      JobMachine.advance(job, job.lastLogged, JobEventCodec.read(in, JobEventType.DISPATCH));
    }
    if ((parts & HAS_VOLATILE_MEMOS) != 0) {
      job.recentMemos = Eventlog.of(in.block());
    }
    return job;
  }
}
