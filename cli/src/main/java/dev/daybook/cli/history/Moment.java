package dev.daybook.cli.history;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.command.WallClock;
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
    return until("--at", at, atSeq);
  }

  /** The instant that an option or its {@code -seq} twin names, or else the end. */
  static Until until(String option, @Nullable String time, @Nullable Long seq) {
    if (time != null && seq != null) {
      throw new UsageException("give " + option + " or " + option + "-seq, not both");
    }
    if (seq != null && seq < 1) {
      throw new UsageException(option + "-seq: records are numbered from 1");
    }
    return time != null ? Until.time(time(option, time)) : seq != null ? Until.seq(seq) : Until.END;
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
        option, typed, text -> Times.parse(text, WallClock.now(), ZoneId.systemDefault()));
  }
}
