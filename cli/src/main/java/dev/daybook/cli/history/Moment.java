package dev.daybook.cli.history;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.UsageException;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.JobHistory;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.replay.rebuild.Records;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.format.Times;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A source of history and an instant in it, as a picocli mixin. */
final class Moment {
  @Parameters(index = "0", paramLabel = "SOURCE", description = "A state directory.")
  String source = "";

  @Option(
      names = "--at",
      paramLabel = "TIME",
      description = "As it was then: epoch seconds, ISO 8601, 03:12 or -2h. Default: the end.")
  @Nullable String at;

  @Option(names = "--at-seq", paramLabel = "N", description = "As it was after journal record N.")
  @Nullable Long atSeq;

  StateDirectory directory(Invocation invocation) throws IOException {
    StateDirectory dir = new StateDirectory(invocation.caller().path(source));
    Records.requireJournal(dir);
    return dir;
  }

  Until until() {
    if (at != null && atSeq != null) {
      throw new UsageException("give --at or --at-seq, not both");
    }
    if (at != null) {
      Timestamp now = Timestamp.ofSeconds(System.currentTimeMillis() / 1000.0);
      return Until.time(
          UsageException.parsing(
              "--at", at, text -> Times.parse(text, now, ZoneId.systemDefault())));
    }
    if (atSeq != null && atSeq < 1) {
      throw new UsageException("--at-seq: records are numbered from 1");
    }
    return atSeq == null ? Until.END : Until.seq(atSeq);
  }

  State state(Invocation invocation) throws IOException {
    Until until = until();
    return remarkOn(
        Rebuild.of(directory(invocation), until, invocation.terminal()::message), invocation);
  }

  /** The jobs then, with those that had been purged. */
  JobHistory jobs(Invocation invocation) throws IOException {
    Until until = until();
    JobHistory history =
        new JobHistory(directory(invocation), until, invocation.terminal()::message);
    remarkOn(history.rebuild(), invocation);
    return history;
  }

  private State remarkOn(Rebuild rebuild, Invocation invocation) {
    if (rebuild.seq() == 0) {
      invocation.terminal().message("the journal has nothing by then");
    } else if (atSeq != null && rebuild.seq() < atSeq) {
      invocation.terminal().message("the journal ends at record " + rebuild.seq());
    }
    return rebuild.state();
  }

  /** The instant shown, in the journal's time. */
  Timestamp instant(State state) {
    return at == null
        ? state.time()
        : Timestamp.max(state.time(), until().wallTime().minus(state.clockOffset()));
  }
}
