package dev.daybook.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.WallClock;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Records;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.why.Explanation;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/**
 * {@code daybook why}. It reads the backend's journal, which has all that has been acknowledged.
 */
@Command(description = "Say why a job is waiting, waited or failed.", footer = "  daybook why last")
public final class WhyCommand implements Subcommand {
  @Parameters(paramLabel = "ID", description = "A job id, or 'last'.")
  String id = "";

  @Mixin JsonOption json = new JsonOption();

  @Override
  public int run(Invocation invocation) throws IOException {
    Records.requireJournal(invocation.stateDirectory());
    JsonNode why =
        Source.ask(
            invocation.stateDirectory().root(),
            invocation,
            history -> {
              History.Scene scene = history.at(Until.END);
              Timestamp now =
                  Timestamp.max(
                      scene.state().time(), WallClock.now().minus(scene.state().clockOffset()));
              return Explanation.of(history, scene, Source.job(scene, id), now).toJson();
            });
    WhyPrinter.print(why, invocation.terminal(), json.isSet());
    return 0;
  }
}
