package dev.daybook.replay.source.slurm;

import dev.daybook.replay.source.log.LogReader;
import dev.daybook.statemachine.format.FormatException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.jspecify.annotations.Nullable;

/** Which column is where in a file, and what parts them. */
final class SacctLayout {
  /** Open XDMoD's files have these, and no header. */
  private static final List<String> XDMOD =
      List.of(
          "jobid",
          "jobidraw",
          "cluster",
          "partition",
          "qos",
          "account",
          "group",
          "gid",
          "user",
          "uid",
          "submit",
          "eligible",
          "start",
          "end",
          "elapsed",
          "exitcode",
          "state",
          "nnodes",
          "ncpus",
          "reqcpus",
          "reqmem",
          "reqtres",
          "alloctres",
          "timelimit",
          "nodelist",
          "jobname");

  /** One of each list is needed. */
  private static final List<List<SacctColumn>> NEEDED =
      List.of(
          List.of(SacctColumn.JOB_ID, SacctColumn.JOB_ID_RAW),
          List.of(SacctColumn.USER, SacctColumn.UID),
          List.of(SacctColumn.SUBMIT),
          List.of(SacctColumn.START),
          List.of(SacctColumn.END, SacctColumn.ELAPSED, SacctColumn.ELAPSED_RAW),
          List.of(SacctColumn.STATE),
          List.of(SacctColumn.NCPUS, SacctColumn.ALLOC_CPUS, SacctColumn.ALLOC_TRES));

  /** Besides sacct's own, those that a spreadsheet saves with. */
  private static final List<Character> SEPARATORS = List.of('|', '\t', ';', ',');

  private static final Pattern BEGINS_WITH_ID =
      Pattern.compile("\"?\\s*\\d+[^|]*[|\t;,].*", Pattern.DOTALL);
  private static final Pattern HAS_A_HEADING =
      Pattern.compile("(?is).*\\b(jobid|jobidraw|state|submit)\\b.*");

  private final char separator;
  private final List<String> headings;
  private final Map<SacctColumn, Integer> places = new EnumMap<>(SacctColumn.class);

  private SacctLayout(char separator, List<String> headings) {
    this.separator = separator;
    this.headings = headings;
    for (SacctColumn column : SacctColumn.values()) {
      int place = headings.indexOf(column.heading.toLowerCase(Locale.ROOT));
      if (place >= 0) {
        places.put(column, place);
      }
    }
  }

  /**
   * Null unless the line names several of sacct's columns. With a space as its separator, it is of
   * the aligned form.
   */
  static @Nullable SacctLayout ofHeader(String line) {
    if (!HAS_A_HEADING.matcher(line).matches()) {
      return null;
    }
    for (char separator : Stream.concat(SEPARATORS.stream(), Stream.of(' ')).toList()) {
      SacctLayout layout =
          new SacctLayout(
              separator,
              split(line.toLowerCase(Locale.ROOT), separator).stream()
                  .map(heading -> heading.replaceAll("[ _-]", ""))
                  .toList());
      if (layout.places.size() >= (separator == ' ' ? 5 : 3)) {
        return layout;
      }
    }
    return null;
  }

  /** Null unless the line has Open XDMoD's fields. */
  static @Nullable SacctLayout ofXdmodRow(String line) {
    for (char separator : SEPARATORS) {
      if (BEGINS_WITH_ID.matcher(line).matches() && split(line, separator).size() >= XDMOD.size()) {
        return new SacctLayout(separator, XDMOD);
      }
    }
    return null;
  }

  /** Whether it could be a row of sacct's, in columns that nothing names. */
  static boolean isLikeARow(String line) {
    return BEGINS_WITH_ID.matcher(line).matches() && split(line, '|').size() > 4;
  }

  void requireUsable() {
    if (separator == ' ') {
      throw new LogReader.UnusableException(
          "this is sacct's aligned output, which cuts values short; run sacct with -P");
    }
    List<String> missing =
        NEEDED.stream()
            .filter(choices -> choices.stream().noneMatch(this::has))
            .map(choices -> choices.get(0).heading)
            .toList();
    if (!missing.isEmpty()) {
      throw new LogReader.UnusableException(
          "it lacks the column(s) "
              + String.join(", ", missing)
              + "; add them to sacct's --format");
    }
  }

  boolean has(SacctColumn column) {
    return places.containsKey(column);
  }

  /** A line's values, one for each heading. */
  List<String> values(String line) {
    List<String> values = split(line, separator);
    int extra = values.size() - headings.size();
    // Stripping a line takes its last tabs, and a spreadsheet may add empty columns.
    while (extra < 0 && separator == '\t') {
      values.add("");
      extra++;
    }
    while (extra > 0
        && values.get(values.size() - 1).isEmpty()
        && places.getOrDefault(SacctColumn.JOB_NAME, -1) == headings.size() - 1) {
      values.remove(values.size() - 1);
      extra--;
    }
    if (extra > 0 && separator == '|') {
      return withFreeTextJoined(values, extra);
    }
    if (extra != 0) {
      throw new FormatException("it has " + values.size() + " fields, not " + headings.size());
    }
    return values;
  }

  /** Sacct escapes nothing, so a bar in a job's name or comment makes a field too many. */
  private List<String> withFreeTextJoined(List<String> values, int extra) {
    for (String heading : List.of("jobname", "comment", "submitline", "constraints", "workdir")) {
      int place = headings.indexOf(heading);
      if (place >= 0) {
        List<String> joined = new ArrayList<>(values.subList(0, place));
        joined.add(String.join("|", values.subList(place, place + extra + 1)));
        joined.addAll(values.subList(place + extra + 1, values.size()));
        if (Stream.of(SacctColumn.SUBMIT, SacctColumn.START)
            .allMatch(column -> get(joined, column).matches("\\d{4}.{5,}|Unknown|None"))) {
          return joined;
        }
      }
    }
    throw new FormatException("it has " + values.size() + " fields, not " + headings.size());
  }

  /** Empty if the file has no such column. */
  String get(List<String> values, SacctColumn column) {
    Integer place = places.get(column);
    return place == null ? "" : values.get(place);
  }

  private static List<String> split(String line, char separator) {
    List<String> values = new ArrayList<>();
    if (separator == '|' ? line.startsWith("\"") : line.contains("\"")) {
      try (CSVParser parser =
          CSVParser.parse(
              line,
              CSVFormat.DEFAULT
                  .builder()
                  .setDelimiter(separator)
                  .setTrailingData(true)
                  .setLenientEof(true)
                  .setIgnoreSurroundingSpaces(true)
                  .get())) {
        parser.forEach(record -> record.forEach(value -> values.add(value.strip())));
        return values;
      } catch (IOException | UncheckedIOException e) {
        throw new FormatException("its quotes do not match");
      }
    }
    for (int from = 0, to; from <= line.length(); from = to + 1) {
      to = line.indexOf(separator, from);
      to = to < 0 ? line.length() : to;
      values.add(line.substring(from, to).strip());
    }
    return values;
  }
}
