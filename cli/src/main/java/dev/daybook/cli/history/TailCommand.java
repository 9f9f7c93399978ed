package dev.daybook.cli.history;

import dev.daybook.backend.monitor.MetricsExporter;
import dev.daybook.backend.monitor.http.ListenAddress;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.command.Users;
import dev.daybook.cli.command.WallClock;
import dev.daybook.cli.print.Terminal;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.JournalHistory;
import dev.daybook.replay.rebuild.Records;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.tail.Cursor;
import dev.daybook.replay.tail.EventFilter;
import dev.daybook.replay.tail.EventTail;
import dev.daybook.replay.tail.JournalEvent;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Times;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code daybook tail}. */
@Command(
    description = "Print every durable event as JSON, one a line. It reads the journal's files.",
    footer = {
      "  daybook tail --follow --cursor-file shipper.cursor",
      "  daybook tail --event exception --since -1h",
      "  daybook tail --metrics 9101"
    })
public final class TailCommand implements Subcommand {
  /** A long backlog saves its place after so many events, so that a kill repeats no more. */
  private static final int SAVE_EVERY = 4096;

  private static final String OTHER = "other:";

  @Option(
      names = "--after",
      paramLabel = "CURSOR",
      description = "Start after the event with this cursor.")
  @Nullable String after;

  @Option(
      names = "--cursor-file",
      paramLabel = "FILE",
      description = "Start after the cursor in this file, if it exists, and keep it up to date.")
  @Nullable String cursorFile;

  @Option(
      names = {"-f", "--follow"},
      description = "Wait for more, through restarts and outages.")
  boolean follow;

  @Option(
      names = "--event",
      split = ",",
      paramLabel = "NAME",
      description = "Only events of these names.")
  List<String> events = new ArrayList<>();

  @Option(
      names = "--job",
      split = ",",
      paramLabel = "ID",
      description = "Only these jobs' events: ids, or 'last'.")
  List<String> jobs = new ArrayList<>();

  @Option(
      names = {"-u", "--user"},
      split = ",",
      paramLabel = "USER",
      description = "Only the events of these users' jobs.")
  List<String> users = new ArrayList<>();

  @Option(names = "--since", paramLabel = "TIME", description = "Only events from then on.")
  @Nullable String since;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      description = "Stop at the first event after then.")
  @Nullable String until;

  @Option(
      names = "--metrics",
      paramLabel = "[HOST:]PORT",
      description = "Print no events; serve the job and node metrics from the journal instead.")
  @Nullable String metrics;

  @Option(names = "--json", description = "Accepted for scripts' sake: the output is always JSON.")
  boolean json;

  @Override
  public int run(Invocation invocation) throws IOException {
    if (!follow) {
      Records.requireJournal(invocation.stateDirectory());
    }
    if (metrics != null) {
      exportMetrics(invocation, UsageException.parsing("--metrics", metrics, ListenAddress::parse));
    } else {
      printEvents(invocation);
    }
    return 0;
  }

  private void exportMetrics(Invocation invocation, InetSocketAddress address) throws IOException {
    if (Stream.of(after, cursorFile, since, until).anyMatch(Objects::nonNull)
        || !(events.isEmpty() && jobs.isEmpty() && users.isEmpty())) {
      throw new UsageException("--metrics covers the whole journal, and takes no cursor or filter");
    }
    Terminal terminal = invocation.terminal();
    MetricsExporter.run(
        invocation.stateDirectory(),
        address,
        terminal::message,
        url -> {
          terminal.line("ready: " + url + "/metrics");
          terminal.flush();
        });
  }

  private void printEvents(Invocation invocation) throws IOException {
    StateDirectory dir = invocation.stateDirectory();
    CursorFile file =
        cursorFile == null ? null : new CursorFile(invocation.caller().path(cursorFile));
    Cursor start =
        after != null
            ? UsageException.parsing("--after", after, Cursor::parse)
            : file == null ? null : file.read();
    Timestamp end = until == null ? Timestamp.NEVER : end(until);
    EventFilter filter = filter(invocation);
    try (EventTail tail = EventTail.open(dir, start)) {
      if (JournalReader.exists(dir)) {
        filter.startAfter(
            new JournalHistory(dir, invocation.terminal()::message, (seq, total) -> {}),
            tail.seq());
      }
      while (printBatch(tail, filter, end, invocation.terminal(), file)) {}
    }
  }

  /** Returns whether to go on. The cursor is saved only after its events have been written out. */
  private boolean printBatch(
      EventTail tail,
      EventFilter filter,
      Timestamp end,
      Terminal terminal,
      @Nullable CursorFile file)
      throws IOException {
    Cursor reached = null;
    JournalEvent event = null;
    for (int read = 0;
        read < SAVE_EVERY && (event = tail.next()) != null && !event.time().isAfter(end);
        read++) {
      if (filter.test(event)) {
        terminal.json(event.toJson());
      }
      reached = event.cursor();
    }
    terminal.flush();
    if (file != null && reached != null) {
      file.write(reached);
    }
    if (event == null && follow) {
      LockSupport.parkNanos(EventTail.POLL_INTERVAL.toNanos());
    }
    return event == null ? follow : !event.time().isAfter(end);
  }

  private EventFilter filter(Invocation invocation) throws IOException {
    Set<JobId> ids = new HashSet<>();
    for (String typed : jobs) {
      ids.add(
          SourceArgument.isLast(typed)
              ? lastJob(invocation)
              : UsageException.parsing("--job", typed, JobId::parse));
    }
    return new EventFilter(
        events.stream().map(TailCommand::eventName).collect(Collectors.toSet()),
        ids,
        users.stream().map(Users::id).collect(Collectors.toSet()),
        start());
  }

  private Timestamp start() {
    return since == null ? Timestamp.EPOCH : InstantOptions.past("--since", since);
  }

  /** Reads {@code --until}. With {@code --follow}, a time of day is one that has yet to come. */
  private Timestamp end(String typed) {
    return follow
        ? UsageException.parsing(
            "--until",
            typed,
            text -> Times.parse(text, WallClock.now(), Times.Day.COMING, LocalZone.rules()))
        : InstantOptions.end("--until", typed, start());
  }

  /**
   * Users can post events of any name, so one that is not ours passes if it is written as
   * other:NAME.
   */
  private static String eventName(String typed) {
    String name = typed.strip().toLowerCase(Locale.ROOT);
    if (name.startsWith(OTHER)) {
      return typed.strip().substring(OTHER.length());
    }
    Set<String> known = new TreeSet<>();
    Stream.of(JobEventType.values())
        .filter(type -> type != JobEventType.OTHER)
        .forEach(type -> known.add(type.eventName()));
    Stream.of(ClusterEventType.values()).forEach(type -> known.add(type.eventName()));
    if (!known.contains(name)) {
      throw new UsageException(
          "--event: no event is named "
              + FormatException.quote(typed)
              + "; use other:NAME for one that a user posted, or one of "
              + String.join(", ", known));
    }
    return name;
  }

  private static JobId lastJob(Invocation invocation) throws IOException {
    return SourceArgument.ask(
        invocation.stateDirectory().root(),
        invocation,
        history ->
            SourceArgument.jobOf(invocation.caller().userid(), history.at(Until.END), "last").id());
  }
}
