package dev.daybook.replay.source.flux;

import dev.daybook.statemachine.codec.Decoder;
import dev.daybook.statemachine.codec.Encoder;
import dev.daybook.statemachine.codec.JobEventCodec;
import dev.daybook.statemachine.codec.JobspecCodec;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.jobspec.FluxJobspecs;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What has been read of one job of Flux's. */
final class FluxJob {
  List<EventlogLine> log = List.of();
  Submission submission = FluxJobspecs.UNKNOWN;
  @Nullable ResourceSet resources;

  byte[] encode() {
    Encoder out = new Encoder(2048);
    JobspecCodec.write(out, submission.jobspec())
        .optional(submission.name(), Encoder::text)
        .signed(submission.arrayIndex());
    out.optional(resources == null ? null : new JobEvent.Alloc(resources), JobEventCodec::write);
    return out.list(
            log,
            (to, line) ->
                to.time(line.time())
                    .text(line.name())
                    .text(line.contextJson())
                    .text(line.file())
                    .unsigned(line.number()))
        .toByteArray();
  }

  static FluxJob decode(byte[] bytes) {
    Decoder in = new Decoder(bytes);
    FluxJob job = new FluxJob();
    job.submission =
        new Submission(JobspecCodec.read(in), in.optional(Decoder::text), in.signedInt());
    job.resources =
        in.optional(
            from -> ((JobEvent.Alloc) JobEventCodec.read(from, JobEventType.ALLOC)).resources());
    job.log =
        in.list(
            from ->
                new EventlogLine(
                    from.time(), from.text(), from.text(), from.text(), from.unsigned()));
    return job;
  }
}
