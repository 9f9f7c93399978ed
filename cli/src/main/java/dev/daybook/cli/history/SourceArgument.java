package dev.daybook.cli.history;

import dev.daybook.cli.command.Endpoint;
import dev.daybook.cli.command.FailureException;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.print.ProgressLine;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.JournalHistory;
import dev.daybook.replay.rebuild.Records;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.source.Sources;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** The source of history that a command may name first, as a picocli mixin. */
final class SourceArgument {
  static final String DESCRIPTION =
      "A state directory; a dump, journal streams or eventlogs of Flux; or a log of Slurm, of PBS or in SWF. Default: that of --state.";

  /** Something to find out from a history. */
  interface Question<T> {
    T ask(History history) throws IOException;
  }

  @Parameters(index = "0", arity = "0..1", paramLabel = "SOURCE", description = DESCRIPTION)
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

  /** What a page calls it. */
  String name(Invocation invocation) {
    Path path = path(invocation).toAbsolutePath();
    return Objects.requireNonNullElse(path.normalize().getFileName(), path).toString();
  }

  Path path(Invocation invocation) {
    return invocation.stateDirectory(source).root();
  }

  /**
   * Whether the history meant is a backend's whose journal this user cannot reach, so that it has
   * to be asked.
   */
  boolean isOutOfReach(Invocation invocation) {
    StateDirectory usual = invocation.stateDirectory();
    return source == null
        && (Records.isClosed(usual)
            || (!JournalReader.exists(usual) && invocation.endpoint().isListening()));
  }

  /** What is written elsewhere must not rest on records that a running backend could yet lose. */
  static Until lastDurable(History history) throws IOException {
    return history instanceof JournalHistory journal
            && new Endpoint(journal.directory().socket()).isListening()
        ? Until.seq(JournalReader.durableSeq(journal.directory()))
        : Until.END;
  }

  /** The file that {@code -o} names, which must be outside the source. */
  Path destination(String output, Invocation invocation) throws IOException {
    Path origin = path(invocation);
    Path file = invocation.caller().path(output).toAbsolutePath();
    Path directory = file.getParent();
    if (directory == null || Files.isDirectory(file) || !Files.isDirectory(directory)) {
      throw new UsageException("-o " + output + ": name a file in a directory that exists");
    }
    Path real = (Files.isRegularFile(file) ? file : directory).toRealPath();
    if ((Files.isDirectory(origin) || Files.isRegularFile(origin))
        && real.startsWith(origin.toRealPath())) {
      throw new UsageException("-o " + output + ": that would change SOURCE; write it elsewhere");
    }
    return file;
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
      History history = Sources.open(path, warnings, progress);
      history.origin().notes().forEach(invocation.terminal()::message);
      return question.ask(history);
    }
  }

  /**
   * As {@link #job(History.Scene, String)}, or by the id that another system gave it: its latest
   * attempt by then.
   */
  static Job job(History history, History.Scene scene, String typed) throws IOException {
    for (JobId id : history.origin().idsOf().apply(typed.strip())) {
      if (id.compareTo(scene.state().lastId()) <= 0) {
        return job(scene, id.decimal());
      }
    }
    if (history.origin().kind().isLog() && !typed.matches("(?i)last|[ƒf]\\w+|\\d+")) {
      throw noSuchJob(typed);
    }
    return job(scene, typed);
  }

  private static FailureException noSuchJob(String typed) {
    return new FailureException(typed + ": no such job by then; see daybook replay jobs");
  }

  /** A job by its id, or {@code last} for the newest by then. */
  static Job job(History.Scene scene, String typed) throws IOException {
    JobId id =
        isLast(typed) ? scene.state().lastId() : UsageException.parsing("ID", typed, JobId::parse);
    return scene.find(id).orElseThrow(() -> noSuchJob(typed));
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
