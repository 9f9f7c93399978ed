package dev.daybook.statemachine.codec;

import dev.daybook.statemachine.format.Constraint;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Request;
import dev.daybook.statemachine.jobspec.Simulation;

/**
 * A jobspec's parsed fields beside its document, so that replay parses no JSON and does not depend
 * on the validation rules of the build that reads it.
 */
public final class JobspecCodec {
  private JobspecCodec() {}

  public static Encoder write(Encoder out, Jobspec jobspec) {
    Request request = jobspec.request();
    boolean constrained = !request.constraint().equals(Constraint.ANY);
    return out.unsigned(request.nodes())
        .unsigned(request.slots())
        .unsigned(request.coresPerSlot())
        .unsigned(request.gpusPerSlot())
        .unsigned(request.memoryPerSlot())
        .flag(request.exclusive())
        .signed(request.systemCores())
        .optional(constrained ? Json.text(request.constraint().toJson()) : null, Encoder::text)
        .signed(jobspec.tasks())
        .duration(jobspec.duration())
        .optional(jobspec.queue(), Encoder::text)
        .optional(jobspec.bank(), Encoder::text)
        .optional(jobspec.arrayId(), Encoder::text)
        .flag(jobspec.resilient())
        .optional(jobspec.preemptibleAfter(), Encoder::duration)
        .optional(
            jobspec.simulation(), (to, run) -> to.duration(run.runTime()).signed(run.waitStatus()))
        .text(jobspec.program())
        .text(jobspec.document());
  }

  public static Jobspec read(Decoder in) {
    return new Jobspec(
        readRequest(in),
        in.signedInt(),
        in.duration(),
        in.optional(Decoder::text),
        in.optional(Decoder::text),
        in.optional(Decoder::text),
        in.flag(),
        in.optional(Decoder::duration),
        in.optional(from -> new Simulation(from.duration(), from.signedInt())),
        in.text(),
        in.text());
  }

  private static Request readRequest(Decoder in) {
    return new Request(
        in.unsignedInt(),
        in.unsignedInt(),
        in.unsignedInt(),
        in.unsignedInt(),
        in.unsigned(),
        in.flag(),
        in.signedInt(),
        in.flag() ? Constraint.fromJson(Json.parse(in.text())) : Constraint.ANY);
  }
}
