package dev.daybook.cli.history;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.UsageException;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.format.Times;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** An instant of history, as a picocli mixin. */
final class Moment {

  @Option(
      names = "--at",
      paramLabel = "TIME",
      description = "As it was then: epoch seconds, ISO 8601, 03:12 or -2h. Default: the end.")
  @Nullable String at;

  @Option(names = "--at-seq", paramLabel = "N", description = "As it was after journal record N.")
  @Nullable Long atSeq;

  Until until() {
    if (at != null && atSeq != null) {
      throw new UsageException("give --at or --at-seq, not both");
    }
    if (at != null) {
      return Until.time(time("--at", at));
    }
    if (atSeq != null && atSeq < 1) {
      throw new UsageException("--at-seq: records are numbered from 1");
    }
    return atSeq == null ? Until.END : Until.seq(atSeq);
  }

  History.Scene scene(History history, Invocation invocation) throws IOException {
    History.Scene scene = history.at(until());
    if (scene.seq() == 0) {
      invocation.terminal().message("history has nothing by then");
    } else if (atSeq != null && scene.seq() < atSeq) {
      invocation.terminal().message("history ends at record " + scene.seq());
    }
    return scene;
  }

  /** The instant shown, in the journal's time. */
  Timestamp instant(State state) {
    return at == null
        ? state.time()
        : Timestamp.max(state.time(), until().wallTime().minus(state.clockOffset()));
  }

  static Timestamp time(String option, String typed) {
    return UsageException.parsing(
        option, typed, text -> Times.parse(text, now(), ZoneId.systemDefault()));
  }

  static Timestamp now() {
    return Timestamp.ofSeconds(System.currentTimeMillis() / 1000.0);
  }
}
