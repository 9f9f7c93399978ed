package dev.daybook.cli.history;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Records;
import dev.daybook.replay.tail.Cursor;
import dev.daybook.replay.tail.EventTail;
import dev.daybook.replay.tail.JournalEvent;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code daybook tail}. */
@Command(
    description = "Print every durable event as JSON, one a line. It reads the journal's files.",
    footer = {"  daybook tail --follow", "  daybook tail --after 812.0-5f3a91c2"})
public final class TailCommand implements Subcommand {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

  @Option(
      names = "--after",
      paramLabel = "CURSOR",
      description = "Start after the event with this cursor.")
  @Nullable String after;

  @Option(
      names = {"-f", "--follow"},
      description = "Wait for more, through restarts and outages.")
  boolean follow;

  @Option(names = "--json", description = "Accepted for scripts' sake: the output is always JSON.")
  boolean json;

  @Override
  public int run(Invocation invocation) throws IOException {
    Cursor cursor = after == null ? null : UsageException.parsing("--after", after, Cursor::parse);
    StateDirectory dir = invocation.stateDirectory();
    if (!follow) {
      Records.requireJournal(dir);
    }
    try (EventTail tail = EventTail.open(dir, cursor)) {
      while (true) {
        for (JournalEvent event = tail.next(); event != null; event = tail.next()) {
          invocation.terminal().json(event.toJson());
        }
        if (!follow) {
          return 0;
        }
        invocation.terminal().flush();
        LockSupport.parkNanos(POLL_INTERVAL.toNanos());
      }
    }
  }
}
