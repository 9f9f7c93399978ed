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
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** The source of history that a command may name first, as a picocli mixin. */
final class SourceArgument {
  /** Something to find out from a history. */
  interface Question<T> {
    T ask(History history) throws IOException;
  }

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "SOURCE",
      description =
          "A state directory, or a dump, journal streams or eventlogs of Flux. Default: that of"
              + " --state.")
  @Nullable String source;

  /**
   * The argument that follows SOURCE. Picocli takes a lone word for SOURCE, and this takes it back,
   * so call it first.
   */
  String operand(@Nullable String second, String what) {
    if (second != null) {
      return second;
    }
    String lone = source;
    if (lone == null || lone.contains("/")) {
      throw new UsageException("name " + what + (lone == null ? "" : " after " + lone));
    }
    source = null;
    return lone;
  }

  Path path(Invocation invocation) {
    return invocation.stateDirectory(source).root();
  }

  <T> T ask(Invocation invocation, Question<T> question) throws IOException {
    return ask(path(invocation), invocation, question);
  }

  /** Progress is shown on a terminal until the answer is there. */
  static <T> T ask(Path path, Invocation invocation, Question<T> question) throws IOException {
    try (ProgressLine progress = new ProgressLine(invocation.terminal(), "record")) {
      Consumer<String> warnings =
          warning -> {
            progress.close();
            invocation.terminal().warnOfSource(warning);
          };
      return question.ask(Sources.open(path, warnings, progress));
    }
  }

  /** A job by its id, or {@code last} for the newest by then. */
  static Job job(History.Scene scene, String typed) throws IOException {
    JobId id =
        isLast(typed) ? scene.state().lastId() : UsageException.parsing("ID", typed, JobId::parse);
    return scene
        .find(id)
        .orElseThrow(
            () -> new FailureException(typed + ": no such job by then; see daybook replay jobs"));
  }

  /**
   * Finds a job by its typed id. As in live commands, 'last' is the user's own newest job, if they
   * have one.
   */
  static Job jobOf(long userid, History.Scene scene, String typed) throws IOException {
    Optional<Job> own =
        isLast(typed)
            ? scene.state().jobs().descending().filter(job -> job.userid() == userid).findFirst()
            : Optional.empty();
    return own.isPresent() ? own.get() : job(scene, typed);
  }

  static boolean isLast(String typed) {
    return typed.equalsIgnoreCase("last");
  }
}
