package dev.daybook.cli.history;

import dev.daybook.cli.command.FailureException;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.print.ProgressLine;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.source.Sources;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import picocli.CommandLine.Parameters;

/** The source of history that a command names first, as a picocli mixin. */
final class Source {
  /** Something to find out from a history. */
  interface Question<T> {
    T ask(History history) throws IOException;
  }

  @Parameters(
      index = "0",
      paramLabel = "SOURCE",
      description = "A state directory, or a dump, journal streams or eventlogs of Flux.")
  String source = "";

  <T> T ask(Invocation invocation, Question<T> question) throws IOException {
    return ask(invocation.caller().path(source), invocation, question);
  }

  /** Progress is shown on a terminal until the answer is there. */
  static <T> T ask(Path path, Invocation invocation, Question<T> question) throws IOException {
    try (ProgressLine progress = new ProgressLine(invocation.terminal(), "record")) {
      Consumer<String> warnings =
          warning -> {
            progress.close();
            invocation.terminal().message(warning);
          };
      return question.ask(Sources.open(path, warnings, progress));
    }
  }

  /** A job by its id, or {@code last} for the newest by then. */
  static Job job(History.Scene scene, String typed) throws IOException {
    JobId id =
        typed.equals("last")
            ? scene.state().lastId()
            : UsageException.parsing("ID", typed, JobId::parse);
    return scene
        .find(id)
        .orElseThrow(
            () -> new FailureException(typed + ": no such job by then; see daybook replay jobs"));
  }
}
