package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.print.Terminal;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.JobId;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code daybook logs}. */
@Command(
    description = "Print a job's output, wherever it went.",
    footer = {"  daybook logs -f last", "  daybook logs --remove array:last"})
public final class LogsCommand implements Subcommand {

  private static final long POLL_MILLIS = 200;

  @Option(
      names = {"-f", "--follow"},
      description = "Go on printing until the job ends.")
  boolean follow;

  @Option(
      names = "--remove",
      description = "Remove the output that the backend keeps, to free your quota.")
  boolean remove;

  @Parameters(arity = "1..*", paramLabel = "ID", description = "Job ids, 'last' or array:ID.")
  List<String> ids = new ArrayList<>();

  @Override
  public int run(Invocation invocation) {
    if (remove && follow) {
      throw new UsageException("give --follow or --remove, not both");
    }
    if (remove) {
      return JobIds.askEach("daybook.output-remove", ids, invocation, (id, answer) -> {});
    }
    boolean whole = true;
    for (JobId id : JobIds.resolve(ids, invocation)) {
      List<String> problems = print(id, invocation);
      problems.forEach(
          problem -> invocation.terminal().message(invocation.terminal().id(id) + ": " + problem));
      whole &= problems.isEmpty();
    }
    return whole ? 0 : 1;
  }

  /** Returns why some of the output is missing. */
  private List<String> print(JobId id, Invocation invocation) {
    JsonNode job;
    try {
      job = JobIds.attributes(id, invocation, "cwd", "state", "t_run", "requeued_as");
    } catch (RefusedException e) {
      return List.of(
          e.errnum() == Errno.ENOENT
              ? "no such job; if it was purged, only output that went to a file is left"
              : Objects.toString(e.getMessage()));
    }
    Terminal terminal = invocation.terminal();
    var files = new RedirectedOutput(terminal, Path.of(job.path("cwd").asText("/")));
    if (follow) {
      followToEnd(id, files, invocation);
    } else if (job.has("t_run")) {
      String refusal = printSoFar(id, files, invocation);
      if (refusal != null) {
        return List.of(refusal);
      }
    } else {
      terminal.message(terminal.id(id) + ": no output, since it has not started");
    }
    if (!follow && job.has("requeued_as")) {
      terminal.message(
          terminal.id(id)
              + ": it was requeued as "
              + terminal.id(JobIds.read(job.path("requeued_as"))));
    }
    return files.catchUp();
  }

  /** The watch has a connection of its own, since closing that is what ends it. */
  private static @Nullable String printSoFar(
      JobId id, RedirectedOutput files, Invocation invocation) {
    var output = new LiveOutput(invocation.terminal(), files::add);
    List<Message> last = new ArrayList<>();
    try (Client client = invocation.connect()) {
      EventlogRequests.watchMarkingPresent(
          client,
          id,
          "guest.output",
          response -> {
            if (response.errnum() == 0 && response.json().has("event")) {
              output.accept(response);
            } else {
              last.add(response);
            }
          });
      client.awaitUntil(() -> !last.isEmpty());
    }
    // A simulated job, or one that is just starting, has no output to be found.
    return Set.of(0, Errno.ENODATA, Errno.ENOENT).contains(last.get(0).errnum())
        ? null
        : last.get(0).errorText();
  }

  private static void followToEnd(JobId id, RedirectedOutput files, Invocation invocation) {
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    // A failure stops the polling, and is met again by the last read.
    var unused =
        timer.scheduleWithFixedDelay(files::catchUp, 0, POLL_MILLIS, TimeUnit.MILLISECONDS);
    try {
      new JobFollower(invocation).attach(id, files::add);
    } finally {
      timer.shutdown();
    }
  }
}
