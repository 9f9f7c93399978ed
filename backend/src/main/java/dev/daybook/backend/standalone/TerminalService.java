package dev.daybook.backend.standalone;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.ResponseStream;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.backend.rpc.jobcontrol.ShellTopics;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.backend.standalone.process.JobInputs;
import dev.daybook.backend.standalone.process.JobInputs.Outcome;
import dev.daybook.backend.standalone.process.TerminalOutput;
import dev.daybook.protocol.Errno;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** The service through which a client attaches to a job's terminal, as Flux's job shell has it. */
final class TerminalService {
  /** Short enough that typing does not seem to lag. */
  private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

  private static final int MAX_SIZE = 0xFFFF;

  private final Services services;
  private final JobInputs inputs;

  TerminalService(Services services) {
    this.services = services;
    this.inputs = new JobInputs(services.dir().spool());
  }

  void addTo(Router router) {
    router.openToGuests().add(ShellTopics.TERMINAL, this::serve);
  }

  private void serve(Call call) {
    JobId id = JobId.parse(ShellTopics.TERMINAL.matcher(call.topic()).replaceFirst("$1"));
    Fields request = call.fields();
    LongPredicate mayWriteFor = user -> call.caller().isOwner() || call.caller().userid() == user;
    switch (request.text("type")) {
      case "attach" ->
          call.when(resize(id, mayWriteFor, request), outcome -> attach(call, id, outcome));
      case "resize" ->
          call.acknowledge(
              resize(id, mayWriteFor, request).thenAccept(TerminalService::requireTaken));
      case "data" ->
          call.acknowledge(
              inputs
                  .send(
                      id,
                      mayWriteFor,
                      new JobInputs.Piece(null, -1, ShellService.dataOf(request), false))
                  .thenAccept(TerminalService::requireTaken));
      case "detach" -> call.acknowledge();
      default -> throw request.expected("type", "attach, resize, data or detach");
    }
  }

  private CompletableFuture<Outcome> resize(JobId id, LongPredicate mayWriteFor, Fields request) {
    Fields size = request.object("winsize");
    return inputs.resize(
        id,
        mayWriteFor,
        (int) size.integer("rows", 0, MAX_SIZE),
        (int) size.integer("cols", 0, MAX_SIZE));
  }

  private static void requireTaken(Outcome outcome) {
    if (outcome == Outcome.ANOTHER_USERS) {
      throw new RpcException(Errno.EPERM, "the job is another user's");
    }
    if (outcome != Outcome.TAKEN) {
      throw new RpcException(Errno.EPIPE, "the job's terminal takes no more input");
    }
  }

  private void attach(Call call, JobId id, Outcome resized) {
    // A job that has ended takes no size, but its last words are still worth showing.
    if (resized == Outcome.ANOTHER_USERS) {
      requireTaken(resized);
    }
    call.when(
        services.job(id),
        job -> {
          call.caller().requireAccess(job);
          try {
            call.stream(
                new Screen(
                    call,
                    TerminalOutput.open(
                            services.dir().spool(),
                            id,
                            call.fields().integer("offset", 0, Long.MAX_VALUE, 0))
                        .orElseThrow(
                            () ->
                                new RpcException(
                                    Errno.ENOSYS, "the job has no interactive terminal"))));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /** Says that the client is attached, then gives the terminal's output, and then its end. */
  private static final class Screen implements ResponseStream {
    private final Call call;
    private final TerminalOutput output;
    private boolean hasBegun;
    private boolean hasEnded;
    private long nextPollNanos = System.nanoTime();

    Screen(Call call, TerminalOutput output) {
      this.call = call;
      this.output = output;
    }

    @Override
    public @Nullable JsonNode poll() throws IOException {
      if (!hasBegun) {
        hasBegun = true;
        return Json.object().put("type", "attach");
      }
      byte[] bytes = output.read();
      if (bytes.length > 0) {
        return Json.object()
            .put("type", "data")
            .put("encoding", "base64")
            .put("data", Base64.getEncoder().encodeToString(bytes));
      }
      if (output.isFinished() && !hasEnded) {
        hasEnded = true;
        return Json.object().put("type", "exit").put("message", "session exiting").put("status", 0);
      }
      if (!hasEnded && System.nanoTime() - nextPollNanos >= 0) {
        nextPollNanos = System.nanoTime() + POLL_INTERVAL.toNanos();
        call.wakeAfter(POLL_INTERVAL);
      }
      return null;
    }

    @Override
    public boolean isFinished() {
      return hasEnded;
    }
  }
}
