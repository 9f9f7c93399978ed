package dev.daybook.statemachine.codec;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.PreemptMode;
import dev.daybook.statemachine.event.SecretsRef;
import dev.daybook.statemachine.jobspec.Jobspec;
import org.jspecify.annotations.Nullable;

/** The body of each job event: what follows its type code. */
public final class JobEventCodec {
  /** Job events' codes are below this, and cluster events' from it up. */
  static final int CODE_LIMIT = 64;

  /** In place of a status: the status and the time of the end follow. */
  private static final int LATE_FINISH = Integer.MIN_VALUE;

  private static final @Nullable JobEventType[] BY_CODE = new JobEventType[CODE_LIMIT];

  static {
    for (JobEventType type : JobEventType.values()) {
      BY_CODE[type.code()] = type;
    }
  }

  private JobEventCodec() {}

  public static JobEventType typeOf(int code) {
    JobEventType type = code < CODE_LIMIT ? BY_CODE[code] : null;
    if (type == null) {
      throw TransactionReader.unknownType(code);
    }
    return type;
  }

  public static Encoder write(Encoder out, JobEvent event) {
    return switch (event.type()) {
      case VALIDATE,
          INVALIDATE,
          DEPEND,
          FLUX_RESTART,
          START,
          FREE,
          CLEAN,
          PURGE,
          DISPLACE,
          RESUME_REQUEST,
          RESUME ->
          out;
      case SUBMIT -> {
        var submit = (JobEvent.Submit) event;
        yield writeSubmit(JobspecCodec.write(out, submit.jobspec()), submit);
      }
      case DEPENDENCY_ADD -> out.text(((JobEvent.DependencyAdd) event).description());
      case DEPENDENCY_REMOVE -> out.text(((JobEvent.DependencyRemove) event).description());
      case PRIORITY -> out.unsigned(((JobEvent.Priority) event).priority());
      case URGENCY -> {
        var change = (JobEvent.Urgency) event;
        yield out.unsigned(change.urgency()).unsigned(change.userid());
      }
      case JOBSPEC_UPDATE -> {
        var update = (JobEvent.JobspecUpdate) event;
        yield JobspecCodec.write(out.text(update.changesJson()), update.result());
      }
      case ALLOC -> ResourceCodec.writeResources(out, ((JobEvent.Alloc) event).resources());
      case RESOURCE_UPDATE -> out.time(((JobEvent.ResourceUpdate) event).expiration());
      case ESTIMATE -> out.time(((JobEvent.Estimate) event).start());
      case DISPATCH -> {
        var hold = (JobEvent.Dispatch) event;
        yield ResourceCodec.writeResources(out, hold.resources()).list(hold.victims(), Encoder::id);
      }
      case DISPATCH_REJECT -> {
        var reject = (JobEvent.DispatchReject) event;
        yield out.text(reject.reason()).unsigned(reject.refusals()).time(reject.retryAt());
      }
      case PREEMPT -> {
        var preempt = (JobEvent.Preempt) event;
        yield out.text(preempt.mode().label())
            .optional(preempt.by(), Encoder::id)
            .time(preempt.actAt())
            .unsigned(preempt.userid());
      }
      case SUSPEND -> out.flag(((JobEvent.Suspend) event).swapped());
      case REQUEUE -> {
        var link = (JobEvent.Requeue) event;
        yield out.id(link.from()).id(link.to()).id(link.first()).time(link.firstSubmitted());
      }
      case PROLOG_START -> out.text(((JobEvent.PrologStart) event).description());
      case PROLOG_FINISH -> {
        var finish = (JobEvent.PrologFinish) event;
        yield out.text(finish.description()).signed(finish.status());
      }
      case FINISH -> writeFinish(out, (JobEvent.Finish) event);
      case EPILOG_START -> out.text(((JobEvent.EpilogStart) event).description());
      case EPILOG_FINISH -> {
        var finish = (JobEvent.EpilogFinish) event;
        yield out.text(finish.description()).signed(finish.status());
      }
      case RELEASE -> {
        var release = (JobEvent.Release) event;
        yield out.text(release.ranks()).flag(release.isFinal());
      }
      case EXCEPTION -> {
        var raised = (JobEvent.Raised) event;
        yield out.text(raised.exceptionType())
            .unsigned(raised.severity())
            .text(raised.note())
            .unsigned(raised.userid())
            .signed(raised.waitStatus());
      }
      case SET_FLAGS -> out.list(((JobEvent.SetFlags) event).flags(), Encoder::text);
      case USAGE ->
          out.duration(((JobEvent.Measured) event).cpuTime())
              .unsigned(((JobEvent.Measured) event).maxRssBytes());
      case IMPORT -> {
        var imported = (JobEvent.Imported) event;
        yield out.text(imported.sourceId())
            .text(imported.user())
            .unsigned(imported.nodes())
            .unsigned(imported.cores())
            .unsigned(imported.gpus())
            .unsigned(imported.memoryBytes())
            .list(imported.coresByHost(), (to, cores) -> to.unsigned(cores))
            .real(imported.computingShare())
            .unsigned(imported.unknown());
      }
      case MEMO, VOLATILE_MEMO -> out.text(((JobEvent.Memo) event).json());
      case OTHER -> out.text(event.eventName()).text(((JobEvent.Other) event).contextJson());
    };
  }

  public static JobEvent read(Decoder in, JobEventType type) {
    return switch (type) {
      case VALIDATE -> JobEvent.Plain.VALIDATE;
      case INVALIDATE -> JobEvent.Plain.INVALIDATE;
      case DEPEND -> JobEvent.Plain.DEPEND;
      case FLUX_RESTART -> JobEvent.Plain.FLUX_RESTART;
      case START -> JobEvent.Plain.START;
      case FREE -> JobEvent.Plain.FREE;
      case CLEAN -> JobEvent.Plain.CLEAN;
      case PURGE -> JobEvent.Plain.PURGE;
      case SUBMIT -> readSubmit(in, JobspecCodec.read(in));
      case DEPENDENCY_ADD -> new JobEvent.DependencyAdd(in.text());
      case DEPENDENCY_REMOVE -> new JobEvent.DependencyRemove(in.text());
      case PRIORITY -> new JobEvent.Priority(in.unsigned());
      case URGENCY -> new JobEvent.Urgency(in.unsignedInt(), in.unsigned());
      case JOBSPEC_UPDATE -> new JobEvent.JobspecUpdate(in.text(), JobspecCodec.read(in));
      case ALLOC -> new JobEvent.Alloc(ResourceCodec.readResources(in));
      case RESOURCE_UPDATE -> new JobEvent.ResourceUpdate(in.time());
      case ESTIMATE -> new JobEvent.Estimate(in.time());
      case DISPATCH -> new JobEvent.Dispatch(ResourceCodec.readResources(in), in.list(Decoder::id));
      case DISPATCH_REJECT -> new JobEvent.DispatchReject(in.text(), in.unsignedInt(), in.time());
      case PREEMPT ->
          new JobEvent.Preempt(
              PreemptMode.parse(in.text()), in.optional(Decoder::id), in.time(), in.unsigned());
      case SUSPEND -> new JobEvent.Suspend(in.flag());
      case RESUME_REQUEST -> JobEvent.Plain.RESUME_REQUEST;
      case RESUME -> JobEvent.Plain.RESUME;
      case DISPLACE -> JobEvent.Plain.DISPLACE;
      case REQUEUE -> new JobEvent.Requeue(in.id(), in.id(), in.id(), in.time());
      case PROLOG_START -> new JobEvent.PrologStart(in.text());
      case PROLOG_FINISH -> new JobEvent.PrologFinish(in.text(), in.signedInt());
      case FINISH -> readFinish(in);
      case EPILOG_START -> new JobEvent.EpilogStart(in.text());
      case EPILOG_FINISH -> new JobEvent.EpilogFinish(in.text(), in.signedInt());
      case RELEASE -> new JobEvent.Release(in.text(), in.flag());
      case EXCEPTION ->
          new JobEvent.Raised(
              in.text(), in.unsignedInt(), in.text(), in.unsigned(), in.signedInt());
      case SET_FLAGS -> new JobEvent.SetFlags(in.list(Decoder::text));
      case USAGE -> new JobEvent.Measured(in.duration(), in.unsigned());
      case IMPORT ->
          new JobEvent.Imported(
              in.text(),
              in.text(),
              in.unsignedInt(),
              in.unsigned(),
              in.unsigned(),
              in.unsigned(),
              in.list(Decoder::unsignedInt),
              in.real(),
              in.unsignedInt());
      case MEMO, VOLATILE_MEMO -> new JobEvent.Memo(in.text(), type == JobEventType.VOLATILE_MEMO);
      case OTHER -> new JobEvent.Other(in.text(), in.text());
    };
  }

  private static Encoder writeFinish(Encoder out, JobEvent.Finish finish) {
    return finish.isLate() || finish.status() == LATE_FINISH
        ? out.signed(LATE_FINISH).signed(finish.status()).time(finish.endedAt())
        : out.signed(finish.status());
  }

  private static JobEvent readFinish(Decoder in) {
    int first = in.signedInt();
    return first == LATE_FINISH
        ? new JobEvent.Finish(in.signedInt(), in.time())
        : new JobEvent.Finish(first);
  }

  /** All of a submission but its jobspec, which a snapshot writes once for many jobs. */
  public static Encoder writeSubmit(Encoder out, JobEvent.Submit submit) {
    return out.unsigned(submit.userid())
        .unsigned(submit.urgency())
        .unsigned(submit.flags())
        .optional(submit.jobName(), Encoder::text)
        .signed(submit.arrayIndex())
        .optional(submit.secrets(), (to, ref) -> to.unsigned(ref.address()).signed(ref.checksum()));
  }

  public static JobEvent.Submit readSubmit(Decoder in, Jobspec jobspec) {
    return new JobEvent.Submit(
        in.unsigned(),
        in.unsignedInt(),
        in.unsignedInt(),
        jobspec,
        in.optional(Decoder::text),
        in.signedInt(),
        in.optional(from -> new SecretsRef(from.unsigned(), from.signedInt())));
  }
}
