package dev.daybook.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.command.Endpoint;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.WallClock;
import dev.daybook.cli.job.JobIds;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Records;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.why.Explanation;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/**
 * {@code daybook why}. It reads the backend's journal, which has all that has been acknowledged. A
 * guest cannot, and so asks the backend to.
 */
@Command(description = "Say why a job is waiting, waited or failed.", footer = "  daybook why last")
public final class WhyCommand implements Subcommand {
  @Parameters(paramLabel = "ID", description = "A job id, or 'last'.")
  String id = "";

  @Mixin JsonOption json = new JsonOption();

  @Override
  public int run(Invocation invocation) throws IOException {
    Endpoint backend = invocation.endpoint();
    boolean isOutOfReach = backend.isBroker() || Records.isClosed(backend.directory());
    JsonNode why =
        isOutOfReach ? askBackend(invocation) : readJournal(invocation, backend.directory());
    WhyPrinter.print(why, invocation.terminal(), json.isSet());
    if (WhyPrinter.isPending(why) && !backend.isListening()) {
      // The journal learns of an outage only at the next start.
      invocation.terminal().message("no backend answers, so no job can start; see daybook status");
    }
    return 0;
  }

  private JsonNode askBackend(Invocation invocation) {
    return invocation
        .client()
        .call("daybook.why", Json.object().set("id", JobIds.resolve(id, invocation).toJson()));
  }

  private JsonNode readJournal(Invocation invocation, StateDirectory dir) throws IOException {
    Records.requireJournal(dir);
    return SourceArgument.ask(
        dir.root(),
        invocation,
        history -> {
          History.Scene scene =
              history.at(
                  invocation.endpoint().isListening()
                      ? Until.seq(JournalReader.durableSeq(dir))
                      : Until.END);
          Timestamp now =
              Timestamp.max(
                  scene.state().time(), WallClock.now().minus(scene.state().clockOffset()));
          Job job = SourceArgument.jobOf(invocation.caller().userid(), scene, id);
          return Explanation.of(history, scene, job, now).toJson();
        });
  }
}
