package dev.daybook.cli.history;

import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.print.Terminal;
import dev.daybook.replay.rebuild.History;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A stretch of history, as a picocli mixin. */
final class PeriodOptions {
  @Option(
      names = "--since",
      paramLabel = "TIME",
      description =
          "Begin then: a date, epoch seconds, ISO 8601, 03:12 or -2h. Default: the beginning.")
  @Nullable String since;

  @Option(names = "--until", paramLabel = "TIME", description = "End then. Default: the end.")
  @Nullable String until;

  /** In the journal's time. */
  Timestamp from(History history) throws IOException {
    return since == null ? Timestamp.EPOCH : history.extent().clock().toJournal(start());
  }

  /** The period's end in the journal's time, or {@link Timestamp#NEVER} for the end of history. */
  Timestamp to(History history, Terminal terminal) throws IOException {
    return until == null ? Timestamp.NEVER : InstantOptions.within(history, end(), terminal);
  }

  /** The date at which it ends, or {@link Timestamp#NEVER}. */
  Timestamp end() {
    Timestamp end = until == null ? Timestamp.NEVER : InstantOptions.end("--until", until, start());
    if (end.isBefore(start())) {
      throw new UsageException("--since is after --until; swap them");
    }
    return end;
  }

  /** The date at which it begins. */
  Timestamp start() {
    return since == null ? Timestamp.EPOCH : InstantOptions.past("--since", since);
  }
}
