package dev.daybook.replay.source.log;

import static java.util.Objects.requireNonNull;

import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Origin;
import dev.daybook.replay.rebuild.Progress;
import dev.daybook.replay.rebuild.RecordedHistory;
import dev.daybook.replay.source.input.SourceFile;
import dev.daybook.replay.source.input.TextLines;
import dev.daybook.statemachine.format.FormatException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads the files of one system's log into a history, and accounts for each line that it leaves
 * out.
 */
public final class LogImport implements LogReader.Sink {
  private static final int MAX_NAMED = 1000;

  private final Consumer<String> warnings;
  private final Progress progress;
  private final LoggedJobs jobs = new LoggedJobs();
  private final List<String> problems = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private Origin.@Nullable Kind kind;
  private @Nullable LogReader reader;
  private LogReader.Place place = new LogReader.Place(Path.of(""), 0);
  private long leftOut;
  private long lines;

  public LogImport(Consumer<String> warnings, Progress progress) {
    this.warnings = warnings;
    this.progress = progress;
  }

  public boolean hasBegun() {
    return kind != null;
  }

  public void read(
      SourceFile file, Origin.Kind fileKind, Function<LogReader.Sink, LogReader> newReader)
      throws IOException {
    if (kind != null && kind != fileKind) {
      throw new FormatException(
          "it is a log of " + fileKind.label() + ", among those of " + kind.label());
    }
    kind = fileKind;
    LogReader current = reader == null ? newReader.apply(this) : reader;
    reader = current;
    current.beginFile();
    long before = lines;
    TextLines text = new TextLines(file.content());
    try {
      for (String line; (line = text.next()) != null; ) {
        place = new LogReader.Place(file.path(), text.number());
        take(line, current);
        progress.reached(++lines, before + file.extrapolate(lines - before));
      }
    } catch (IOException e) {
      warnings.accept(
          file.path()
              + ": read as far as line "
              + text.number()
              + ", and stopped: "
              + Objects.requireNonNullElse(e.getMessage(), "it is cut short"));
    }
  }

  private void take(String line, LogReader current) {
    try {
      current.line(line);
    } catch (LogReader.UnusableException e) {
      throw e;
    } catch (FormatException e) {
      leaveOut(place, e.getMessage());
    }
  }

  @Override
  public void add(LoggedJob job) {
    jobs.add(job);
  }

  @Override
  public LogReader.Place place() {
    return place;
  }

  @Override
  public void leaveOut(LogReader.Place where, String problem) {
    if (leftOut++ < MAX_NAMED) {
      problems.add(where + ": left out: " + problem);
    }
  }

  @Override
  public void note(String text) {
    notes.add(text);
  }

  public History finish() {
    LogReader last = requireNonNull(reader);
    last.finish();
    long repeats = jobs.settle(last::complete);
    last.reportUnused();
    if (jobs.size() == 0) {
      throw new FormatException(
          problems.isEmpty()
              ? "it has no job"
              : "no job could be read from its "
                  + leftOut
                  + " row(s); the first is "
                  + problems.get(0));
    }
    problems.forEach(warnings);
    if (leftOut > 0) {
      warnings.accept(
          leftOut
              + " row(s) were left out"
              + (leftOut > MAX_NAMED ? ", of which the first " + MAX_NAMED + " are named" : ""));
    }
    if (repeats > 0) {
      note(repeats + " row(s) repeat a job that another row has; each job counts once");
    }
    LogRecords records = new LogRecords(jobs);
    return new RecordedHistory(
        records,
        records.size(),
        records.end(),
        new Origin(requireNonNull(kind), false, false, List.copyOf(notes), jobs::idsOf),
        progress);
  }
}
