package dev.daybook.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.why.Explanation;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code daybook replay why}. */
@Command(
    name = "why",
    description = "Split a job's wait by its causes, and give the root cause if it failed.",
    footer = "  daybook replay why f2Ab9 --at 03:12")
final class ReplayWhyCommand implements Subcommand {
  @Mixin SourceArgument source = new SourceArgument();
  @Mixin InstantOptions moment = new InstantOptions();
  @Mixin JsonOption json = new JsonOption();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "ID",
      hideParamSyntax = true,
      description = "A job id, or 'last' for the newest by then.")
  @Nullable String id;

  @Override
  public int run(Invocation invocation) throws IOException {
    String typed = source.operand(id, "a job id");
    JsonNode why =
        source.ask(
            invocation,
            history -> {
              History.Scene scene = moment.scene(history, invocation);
              return Explanation.of(
                      history,
                      scene,
                      SourceArgument.job(history, scene, typed),
                      moment.instant(scene.state()))
                  .toJson();
            });
    WhyPrinter.print(why, invocation.terminal(), json.isSet());
    return 0;
  }
}
