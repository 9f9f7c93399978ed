package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.command.Users;
import dev.daybook.cli.print.Terminal;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code daybook cancel}. */
@Command(
    description = "Cancel jobs.",
    footer = {"  daybook cancel -m 'wrong input' last", "  daybook cancel --all -S pending"})
public final class CancelCommand implements Subcommand {
  @Option(names = "--all", description = "Cancel all your active jobs.")
  boolean all;

  @Option(
      names = {"-u", "--user"},
      paramLabel = "USER",
      description = "With --all: this user's jobs instead, or 'all' for everyone's.")
  @Nullable String user;

  @Option(
      names = {"-S", "--states"},
      split = ",",
      paramLabel = "STATE",
      description = "With --all: only jobs in these states, such as pending or running.")
  List<String> states = new ArrayList<>();

  @Option(
      names = {"-m", "--message"},
      paramLabel = "NOTE",
      description = "Say why, in each job's eventlog.")
  @Nullable String note;

  @Parameters(paramLabel = "ID", description = "Job ids, 'last' or array:ID.")
  List<String> ids = new ArrayList<>();

  private boolean refused;

  @Override
  public int run(Invocation invocation) {
    if (all != ids.isEmpty()) {
      throw new UsageException("give either job ids or --all");
    }
    if (all) {
      return cancelAll(invocation);
    }
    if (user != null || !states.isEmpty()) {
      throw new UsageException("--user and --states go with --all, not with job ids");
    }
    Set<JobId> named = Set.copyOf(JobIds.resolve(ids, 0, invocation));
    List<JobId> jobs = new ArrayList<>(JobIds.resolve(ids, JobNames.ACTIVE, invocation));
    if (jobs.size() > named.size()) {
      // Otherwise each cancellation would let the array's next job start.
      jobs.sort(Comparator.reverseOrder());
    }
    invocation
        .client()
        .pipeline(
            "job-manager.raise",
            jobs,
            JobIds.WINDOW,
            id -> cancellation(JobIds.request(id), note),
            (id, answer) -> {
              // A job of an array may have ended since it was listed.
              if (answer.errnum() != Errno.ENOENT || named.contains(id)) {
                report(id, answer, invocation.terminal());
              }
            });
    return refused ? 1 : 0;
  }

  /** Makes a request into one that raises a fatal {@code cancel} exception. */
  static ObjectNode cancellation(ObjectNode request, @Nullable String note) {
    request.put("type", "cancel").put("severity", 0);
    return note == null ? request : request.put("note", note);
  }

  private void report(JobId id, Message answer, Terminal terminal) {
    if (answer.errnum() != 0) {
      refused = true;
      terminal.message(JobIds.refusal(id, answer, terminal));
    }
  }

  private int cancelAll(Invocation invocation) {
    ObjectNode request =
        cancellation(Json.object(), note)
            .put("dry_run", false)
            .put("userid", userid(invocation))
            .put("states", stateBits());
    JsonNode answer = invocation.client().call("job-manager.raiseall", request);
    long errors = answer.path("errors").asLong();
    long canceled = answer.path("count").asLong() - errors;
    String summary = "canceled " + canceled + (canceled == 1 ? " job" : " jobs");
    invocation.terminal().message(errors == 0 ? summary : summary + "; " + errors + " refused");
    return errors == 0 ? 0 : 1;
  }

  private long userid(Invocation invocation) {
    if (user == null) {
      return invocation.caller().userid();
    }
    return user.equals("all") ? Message.USERID_UNKNOWN : Users.id(user);
  }

  private int stateBits() {
    int bits = states.isEmpty() ? JobNames.ACTIVE : 0;
    for (String state : states) {
      if ((JobNames.stateBits(state) & JobNames.ACTIVE) == 0) {
        throw new UsageException("--states: '" + state + "' is not a state of an active job");
      }
      bits |= JobNames.stateBits(state);
    }
    return bits;
  }
}
