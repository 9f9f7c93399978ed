package dev.daybook.backend.standalone;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.backend.rpc.jobcontrol.ShellTopics;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.backend.standalone.process.JobInputs;
import dev.daybook.backend.standalone.process.JobInputs.Outcome;
import dev.daybook.backend.standalone.process.JobInputs.Piece;
import dev.daybook.protocol.Errno;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.command.Raise;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import java.util.Base64;

/** The service that a job's {@code shell.init} event names, to which clients send its input. */
final class ShellService {
  private static final String TOO_MUCH =
      "standard input exceeds " + (JobInputs.MAX_BYTES >> 20) + " MiB; give the job a file instead";

  private final Services services;
  private final JobInputs inputs;

  ShellService(Services services) {
    this.services = services;
    this.inputs = new JobInputs(services.dir().spool());
  }

  void addTo(Router router) {
    router.openToGuests().add(ShellTopics.STDIN, this::input);
  }

  private void input(Call call) {
    JobId id = JobId.parse(ShellTopics.STDIN.matcher(call.topic()).replaceFirst("$1"));
    Caller caller = call.caller();
    call.when(
        inputs.send(id, user -> caller.isOwner() || caller.userid() == user, piece(call.fields())),
        outcome -> answer(call, id, outcome));
  }

  static byte[] dataOf(Fields request) {
    String text = request.text("data", "");
    return switch (request.text("encoding", "UTF-8")) {
      case "UTF-8" -> text.getBytes(UTF_8);
      case "base64" -> decode(request, text);
      default -> throw request.expected("encoding", "UTF-8 or base64");
    };
  }

  private static Piece piece(Fields request) {
    return new Piece(
        request.text("rank").equals("all") ? null : request.parse("rank", IdSet::parse),
        request.integer("offset", 0, Long.MAX_VALUE, -1),
        dataOf(request),
        request.bool("eof", false));
  }

  private static byte[] decode(Fields request, String base64) {
    try {
      return Base64.getDecoder().decode(base64);
    } catch (IllegalArgumentException e) {
      throw request.error("data", "is not base64");
    }
  }

  private void answer(Call call, JobId id, Outcome outcome) {
    switch (outcome) {
      case TAKEN -> call.acknowledge();
      case ANOTHER_USERS ->
          throw new RpcException(Errno.EPERM, "job " + id.f58Plain() + " is another user's");
      // Only for this errno does Flux's attach say "stdin not accepted by job".
      case NOT_READ ->
          throw new RpcException(Errno.ENOSYS, "the job is not running, or reads a file");
      case ALREADY_ENDED -> throw new RpcException(Errno.EPIPE, "the job's input has been ended");
      case OTHER_TASKS ->
          throw new RpcException(
              Errno.EINVAL, "rank: end the other tasks' input before any data is sent");
      case LEAVES_A_GAP -> throw new RpcException(Errno.EINVAL, "offset: earlier input is missing");
      // The job must not go on with a part of its input, nor wait for the rest.
      case TOO_MUCH ->
          call.when(
              services
                  .engine()
                  .execute(new Raise(call.caller(), id, "exec", JobEvent.Raised.FATAL, TOO_MUCH)),
              raised -> {
                throw new RpcException(Errno.EOVERFLOW, TOO_MUCH);
              });
    }
  }
}
