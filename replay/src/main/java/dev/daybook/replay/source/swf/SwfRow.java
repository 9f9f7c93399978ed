package dev.daybook.replay.source.swf;

import dev.daybook.statemachine.format.FormatException;
import java.util.Optional;
import java.util.StringTokenizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One job of a trace. Times are seconds, memory is kilobytes for each processor, and -1 is not
 * known.
 */
public record SwfRow(
    long number,
    double submit,
    double waited,
    double ran,
    long allocated,
    double cpuEach,
    long usedMemory,
    long requested,
    double limit,
    long requestedMemory,
    long status,
    long user,
    long group,
    long queue) {
  private static final int FIELDS = 18;
  private static final String SPACES = " \t\n\013\f\r\u00A0";
  private static final Pattern NUMBER = Pattern.compile("-?\\d{1,12}(\\.\\d*)?");

  /** Whether a line is a job, or a part of the header that only a trace has. */
  public static boolean recognises(String line) {
    return fieldsOf(line).isPresent()
        || line.matches(
            "(?i);\\s*(Version|Computer|MaxJobs|MaxProcs|MaxNodes|UnixStartTime)\\s*:.*");
  }

  private static Optional<double[]> fieldsOf(String line) {
    StringTokenizer words = new StringTokenizer(line, SPACES);
    Matcher number = NUMBER.matcher("");
    double[] fields = new double[FIELDS];
    for (int at = 0; at < FIELDS; at++) {
      String word = words.hasMoreTokens() ? words.nextToken() : "";
      if (!number.reset(word).matches()) {
        return Optional.empty();
      }
      fields[at] = Double.parseDouble(word);
    }
    return Optional.of(fields);
  }

  /** Null for a comment, which the header is told of. */
  public static @Nullable SwfRow parse(String line, SwfHeader header) {
    String text = line.replace('\u00A0', ' ').strip();
    if (text.isEmpty() || text.startsWith(";")) {
      header.take(text);
      return null;
    }
    double[] field =
        fieldsOf(text)
            .orElseThrow(
                () ->
                    new FormatException(
                        "not a job of the Standard Workload Format (18 numbers) or a comment (;): "
                            + FormatException.quote(line)));
    return new SwfRow(
        (long) field[0],
        field[1],
        field[2],
        field[3],
        (long) field[4],
        field[5],
        (long) field[6],
        (long) field[7],
        field[8],
        (long) field[9],
        (long) field[10],
        (long) field[11],
        (long) field[12],
        (long) field[14]);
  }
}
