package dev.daybook.backend.rpc.jobcontrol;

import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.protocol.Message;
import dev.daybook.scheduler.command.AddMemo;
import dev.daybook.scheduler.command.Command;
import dev.daybook.scheduler.command.PostEvent;
import dev.daybook.scheduler.command.Raise;
import dev.daybook.scheduler.command.RaiseMany;
import dev.daybook.scheduler.command.SetUrgency;
import dev.daybook.scheduler.command.Signal;
import dev.daybook.scheduler.command.SignalMany;
import dev.daybook.scheduler.command.Update;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** {@code job-manager}: what clients do to jobs. */
record JobManagerService(Services services) {
  private static final int MAX_SIGNAL = 64;

  /** Each job's event repeats the note, and a batch of them must fit in one record. */
  private static final int BATCH_NOTE_CHARS = 256 << 10;

  void addTo(Router router) {
    router.add("job-manager.post-event.post", this::postEvent);
    Router guests = router.openToGuests();
    guests.add("job-manager.raise", this::raise);
    guests.addCostly("job-manager.raiseall", this::raiseAll);
    guests.add("job-manager.kill", this::kill);
    guests.addCostly("job-manager.killall", this::killAll);
    guests.add("job-manager.memo", this::memo);
    guests.add("job-manager.urgency", this::urgency);
    guests.add("job-manager.update", this::update);
  }

  private void postEvent(Call call) {
    Fields request = call.fields();
    call.acknowledge(
        services
            .engine()
            .execute(
                new PostEvent(
                    call.caller(),
                    JobId.fromJson(request, "id"),
                    request.text("name"),
                    request.optionalObject("context"))));
  }

  private void raise(Call call) {
    Fields request = call.fields();
    Raise raise =
        new Raise(
            call.caller(),
            JobId.fromJson(request, "id"),
            request.text("type"),
            severity(request),
            request.text("note", ""),
            (int)
                request.integer(
                    "wait_status", JobEvent.Raised.NO_STATUS, 0xFFFF, JobEvent.Raised.NO_STATUS));
    call.acknowledge(services.engine().execute(raise));
  }

  private void raiseAll(Call call) {
    Fields request = call.fields();
    int states = (int) request.integer("states", 0, 127) & JobState.ACTIVE;
    String type = request.text("type");
    int severity = severity(request);
    String note = request.text("note", "");
    Raise.event(call.caller(), type, severity, note); // Also checked when no job is chosen.

    int batchSize =
        Math.min(Command.BATCH_SIZE, 1 + BATCH_NOTE_CHARS / (type.length() + note.length() + 1));
    forAll(
        call,
        request,
        "guests can only raise exceptions on their own jobs",
        states,
        batchSize,
        batch -> new RaiseMany(call.caller(), batch, states, type, severity, note));
  }

  private void killAll(Call call) {
    Fields request = call.fields();
    int signal = signal(request);
    forAll(
        call,
        request,
        "guests can only kill their own jobs",
        JobState.RUN.bit(),
        Command.BATCH_SIZE,
        batch -> new SignalMany(call.caller(), batch, signal));
  }

  /** Acts on the jobs in some states, of the user that the request names or of all. */
  private void forAll(
      Call call,
      Fields request,
      String guestsRule,
      int states,
      int batchSize,
      Function<List<JobId>, Command<Integer>> command) {
    long userid = request.integer("userid", -1, Message.USERID_UNKNOWN) & Message.USERID_UNKNOWN;
    boolean dryRun = request.bool("dry_run", false);
    if (userid != call.caller().userid() && !call.caller().isOwner()) {
      throw new Rejection(Rejection.Kind.DENIED, guestsRule);
    }
    CompletableFuture<Integer> count =
        services
            .scan(
                jobs ->
                    jobs.stream()
                        .filter(
                            job ->
                                job.state().isIn(states)
                                    && (userid == Message.USERID_UNKNOWN || userid == job.userid()))
                        .map(Job::id)
                        .toList())
            .thenCompose(
                ids ->
                    dryRun
                        ? CompletableFuture.completedFuture(ids.size())
                        : inBatches(ids, batchSize, command));
    call.reply(count, done -> Json.object().put("count", done).put("errors", 0));
  }

  /**
   * One batch at a time, so that other clients are served in between. The newest go first: were the
   * oldest cancelled first, the jobs that wait behind them would start.
   */
  private CompletableFuture<Integer> inBatches(
      List<JobId> ids, int batchSize, Function<List<JobId>, Command<Integer>> command) {
    CompletableFuture<Integer> count = CompletableFuture.completedFuture(0);
    for (int end = ids.size(); end > 0; end -= batchSize) {
      List<JobId> batch = ids.subList(Math.max(0, end - batchSize), end);
      count =
          count.thenCompose(
              sum -> services.engine().execute(command.apply(batch)).thenApply(more -> sum + more));
    }
    return count;
  }

  private void kill(Call call) {
    Fields request = call.fields();
    call.acknowledge(
        services
            .engine()
            .execute(new Signal(call.caller(), JobId.fromJson(request, "id"), signal(request))));
  }

  private void memo(Call call) {
    Fields request = call.fields();
    AddMemo memo =
        new AddMemo(
            call.caller(),
            JobId.fromJson(request, "id"),
            request.object("memo").node(),
            request.bool("volatile", false));
    call.acknowledge(services.engine().execute(memo));
  }

  private void urgency(Call call) {
    Fields request = call.fields();
    int urgency = (int) request.integer("urgency", Integer.MIN_VALUE, Integer.MAX_VALUE);
    JobId id = JobId.fromJson(request, "id");
    call.reply(
        services.engine().execute(new SetUrgency(call.caller(), id, urgency)),
        old -> Json.object().put("old_urgency", old));
  }

  private void update(Call call) {
    Fields request = call.fields();
    Update update =
        new Update(call.caller(), JobId.fromJson(request, "id"), request.object("updates").node());
    call.acknowledge(services.engine().execute(update));
  }

  private static int signal(Fields request) {
    long signal = request.integer("signum", Integer.MIN_VALUE, Integer.MAX_VALUE);
    if (signal < 1 || signal > MAX_SIGNAL) {
      throw Rejection.invalid("Invalid signal number");
    }
    return (int) signal;
  }

  private static int severity(Fields request) {
    return (int) request.integer("severity", Integer.MIN_VALUE, Integer.MAX_VALUE);
  }
}
