package dev.daybook.replay.source.slurm;

import dev.daybook.replay.source.log.LogReader;
import dev.daybook.replay.source.log.LogValues;
import dev.daybook.replay.source.log.LoggedJob;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.format.FormatException;
import java.math.BigInteger;
import java.time.zone.ZoneRules;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of {@code sacct -P}. A job's steps are folded into it, and a row for many jobs of
 * an array is parted.
 */
public final class SacctReader implements LogReader {
  /** Slurm's own limit. */
  private static final int MAX_ARRAY_INDEX = 4_000_000;

  private static final Pattern ID =
      Pattern.compile(
          "(?<job>(?<number>\\d{1,20})(?:_(?<index>\\d{1,9})|_\\[(?<ranges>[-\\d,:]+)(?:%\\d+)?]|\\+(?<part>\\d{1,9}))?)(?<step>\\..+)?");
  private static final Pattern RANGE =
      Pattern.compile("(\\d{1,9})(?:-(\\d{1,9})(?::([1-9]\\d{0,8}))?)?");

  /** What the steps of one job used. */
  private static final class Steps {
    final Place first;
    long cpuMicros;
    long maxRssBytes;
    boolean isUsed;

    Steps(Place first) {
      this.first = first;
    }

    void add(SacctRow step) {
      cpuMicros += step.cpuMicros();
      maxRssBytes = Math.max(maxRssBytes, step.maxRssBytes());
    }

    /** A job's own row has the CPU time of all its steps, unless sacct was given none. */
    void addTo(LoggedJob job) {
      job.cpuMicros = job.cpuMicros > 0 ? job.cpuMicros : cpuMicros;
      job.maxRssBytes = Math.max(job.maxRssBytes, maxRssBytes);
      isUsed = true;
    }
  }

  private record Open(LoggedJob job, Steps steps) {}

  private final Sink sink;
  private final ZoneRules zone = LocalZone.rules();

  /** Steps that did not follow their job, as in a file that has been sorted. */
  private final Map<String, Steps> strays = new LinkedHashMap<>();

  private @Nullable SacctLayout layout;
  private @Nullable Open open;

  public SacctReader(Sink sink) {
    this.sink = sink;
  }

  public static boolean recognises(String line) {
    return SacctLayout.ofHeader(line) != null
        || SacctLayout.ofXdmodRow(line) != null
        || SacctLayout.isLikeARow(line);
  }

  @Override
  public void beginFile() {
    layout = null;
  }

  @Override
  public void line(String text) {
    // Files that were joined have a header at each seam.
    SacctLayout header = Character.isDigit(text.charAt(0)) ? null : SacctLayout.ofHeader(text);
    if (header != null) {
      header.requireUsable();
      layout = header;
      return;
    }
    SacctLayout known = layout != null ? layout : SacctLayout.ofXdmodRow(text);
    if (known == null && SacctLayout.isLikeARow(text)) {
      throw new UnusableException(
          "line "
              + sink.place().line()
              + " does not have Open XDMoD's 26 fields, and no header names its own; run sacct without --noheader");
    }
    layout = known;
    // A title may come before the first row, and a spreadsheet saves an empty row as its
    // separators.
    if (known != null && text.chars().anyMatch(Character::isLetterOrDigit)) {
      row(new SacctRow(known, known.values(text)));
    }
  }

  private void row(SacctRow row) {
    String sourceId = row.text(SacctColumn.JOB_ID, SacctColumn.JOB_ID_RAW);
    Matcher id = ID.matcher(sourceId);
    if (!id.matches()) {
      throw new FormatException(
          "JobID: "
              + FormatException.quote(sourceId)
              + (sourceId.contains("_[")
                  ? " is cut short; run sacct with --array"
                  : " is not the id of a job"));
    }
    if (id.group("step") != null) {
      step(id.group("job"), row);
      return;
    }
    close();
    LoggedJob job = row.toJob(zone);
    job.number = new BigInteger(id.group("number")).longValue() & Long.MAX_VALUE;
    job.isInArray = sourceId.contains("_");
    if (id.group("ranges") != null) {
      for (int index : indexes(id.group("ranges"))) {
        job.sourceId = id.group("number") + "_" + index;
        job.index = index;
        sink.add(job);
      }
      return;
    }
    String index = job.isInArray ? id.group("index") : id.group("part");
    job.sourceId = sourceId;
    job.alias =
        row.text(SacctColumn.JOB_ID_RAW).equals(sourceId) ? "" : row.text(SacctColumn.JOB_ID_RAW);
    job.index = index == null ? job.index : Integer.parseInt(index);
    open = new Open(job, new Steps(sink.place()));
  }

  private void step(String jobId, SacctRow row) {
    if (open != null && open.job.sourceId.equals(jobId)) {
      open.steps.add(row);
    } else {
      strays.computeIfAbsent(jobId, unused -> new Steps(sink.place())).add(row);
    }
  }

  private static int[] indexes(String ranges) {
    BitSet indexes = new BitSet();
    for (String text : ranges.split(",", -1)) {
      Matcher range = RANGE.matcher(text);
      if (!range.matches()) {
        throw new FormatException(
            "JobID: " + FormatException.quote(text) + " is not a range of an array");
      }
      long last =
          LogValues.count(
              Objects.requireNonNullElse(range.group(2), range.group(1)), MAX_ARRAY_INDEX);
      int stride = Integer.parseInt(Objects.requireNonNullElse(range.group(3), "1"));
      for (int index = (int) LogValues.count(range.group(1), last);
          index <= last;
          index += stride) {
        indexes.set(index);
      }
    }
    return indexes.stream().toArray();
  }

  private void close() {
    Open last = open;
    open = null;
    if (last != null) {
      last.steps.addTo(last.job);
      try {
        sink.add(last.job);
      } catch (FormatException e) {
        sink.leaveOut(last.steps.first, e.getMessage());
      }
    }
  }

  @Override
  public void finish() {
    close();
  }

  @Override
  public void complete(LoggedJob job) {
    Steps steps = strays.isEmpty() ? null : strays.get(job.sourceId);
    if (steps != null) {
      steps.addTo(job);
    }
  }

  @Override
  public void reportUnused() {
    strays.forEach(
        (jobId, steps) -> {
          if (!steps.isUsed) {
            sink.leaveOut(
                steps.first,
                "it is a step of job " + jobId + ", which has no row that could be read");
          }
        });
  }
}
