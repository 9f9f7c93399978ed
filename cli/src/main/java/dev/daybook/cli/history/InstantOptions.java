package dev.daybook.cli.history;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.command.WallClock;
import dev.daybook.cli.print.Terminal;
import dev.daybook.cli.print.Text;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.HistoryExtent;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.format.Times;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** An instant of history, as a picocli mixin. */
final class InstantOptions {
  @Option(
      names = "--at",
      paramLabel = "TIME",
      description =
          "As it was then: epoch seconds, ISO 8601, 03:12, 'yesterday 03:12' or -2h. Default: the end.")
  @Nullable String at;

  @Option(names = "--at-seq", paramLabel = "N", description = "As it was after journal record N.")
  @Nullable Long atSeq;

  private Until until = Until.END;

  /** The instant that an option or its {@code -seq} twin names, or else the end. */
  static Until until(
      String option, @Nullable String time, @Nullable Long seq, History history, Terminal terminal)
      throws IOException {
    if (time != null && seq != null) {
      throw new UsageException("give " + option + " or " + option + "-seq, not both");
    }
    if (seq != null && seq < 1) {
      throw new UsageException(option + "-seq: records are numbered from 1");
    }
    return time != null
        ? Until.time(within(history, past(option, time), terminal))
        : seq != null ? Until.seq(seq) : Until.END;
  }

  History.Scene scene(History history, Invocation invocation) throws IOException {
    until = until("--at", at, atSeq, history, invocation.terminal());
    History.Scene scene = history.at(until);
    if (scene.seq() == 0) {
      invocation.terminal().message("history has nothing by then");
    } else if (atSeq != null && scene.seq() < atSeq) {
      invocation.terminal().message("history ends at record " + scene.seq());
    }
    return scene;
  }

  /** Names the instant in a request to a backend. */
  ObjectNode addTo(ObjectNode request) {
    if (at != null && atSeq != null) {
      throw new UsageException("give --at or --at-seq, not both");
    }
    return at != null
        ? request.put("at", past("--at", at).seconds())
        : request.put("at_seq", atSeq);
  }

  /** The instant of the last {@link #scene}, in the journal's time. */
  Timestamp instant(State state) {
    return at == null ? state.time() : Timestamp.max(state.time(), until.time());
  }

  /**
   * A date in the journal's time. Nothing is known after history's end, so a later one is cut to
   * that.
   */
  static Timestamp within(History history, Timestamp date, Terminal terminal) throws IOException {
    HistoryExtent extent = history.extent();
    Timestamp time = extent.clock().toJournal(date);
    // A backend that is running gives a sign of life only every second.
    if (time.isAfter(extent.end().plus(Duration.ofSeconds(5)))) {
      terminal.message(
          "history ends at " + Text.time(extent.clock().toWall(extent.end()).seconds()));
    }
    return Timestamp.min(time, extent.end());
  }

  /** A typed date. A time of day is the last that has come. */
  static Timestamp past(String option, String typed) {
    return UsageException.parsing(
        option,
        typed,
        text -> Times.parse(text, WallClock.now(), Times.Day.PAST, LocalZone.rules()));
  }

  /**
   * Reads the end of a period. A time of day that would come before the start is taken to be the
   * next one after it.
   */
  static Timestamp end(String option, String typed, Timestamp start) {
    Timestamp end = past(option, typed);
    return end.isBefore(start)
        ? Times.parseEnd(typed, WallClock.now(), start, LocalZone.rules())
        : end;
  }
}
