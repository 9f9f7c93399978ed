package dev.daybook.cli.batch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.daybook.cli.command.FailureException;
import dev.daybook.statemachine.format.FormatException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A script as it is submitted. Its bytes are read as Latin-1, so that any of them are copied as
 * they are.
 */
public final class BatchScript {
  private static final String BYTE_ORDER_MARK = "\u00EF\u00BB\u00BF";
  private static final Pattern TRIPLE_QUOTE = Pattern.compile("\"\"\"|'''");

  private final String name;
  private final String text;
  private final List<String> lines;

  public BatchScript(String name, byte[] content) {
    this.name = name;
    String whole = new String(content, ISO_8859_1);
    String unmarked =
        whole.startsWith(BYTE_ORDER_MARK) ? whole.substring(BYTE_ORDER_MARK.length()) : whole;
    // A shell would take the carriage returns of Windows for parts of words.
    this.text =
        unmarked.startsWith("\r\n", unmarked.indexOf('\n') - 1)
            ? unmarked.replace("\r\n", "\n")
            : unmarked;
    this.lines = new String(text.getBytes(ISO_8859_1), UTF_8).lines().toList();
  }

  public static boolean hasDirectives(byte[] content) {
    return !new BatchScript("", content).dialects().isEmpty();
  }

  /** Those that have a directive before the first command. */
  private List<Dialect> dialects() {
    return Stream.of(Dialect.values())
        .filter(
            dialect ->
                lines.stream()
                    .takeWhile(line -> !isCommand(line))
                    .anyMatch(dialect.line.asMatchPredicate()))
        .toList();
  }

  /** A comment, in the languages that scripts are written in, begins with one of these. */
  private static boolean isCommand(String line) {
    return !line.isBlank()
        && Stream.of("#", "//", "--", "%", ";", "!").noneMatch(line.strip()::startsWith);
  }

  public Translation translate() {
    if (text.isBlank() || text.startsWith("\177ELF")) {
      throw new FailureException(name + ": not a script; daybook submit runs programs");
    }
    List<Dialect> dialects = dialects();
    Dialect dialect = dialects.isEmpty() ? Dialect.FLUX : dialects.get(0);
    // As the kernel reads it: a program, and at most one argument.
    var translation =
        new Translation(
            dialect,
            text.startsWith("#!")
                ? List.of(lines.get(0).substring(2).strip().split("\\s+", 2))
                : List.of("/bin/sh"));
    dialects.stream()
        .skip(1)
        .forEach(
            other ->
                translation.note(
                    name
                        + ": its "
                        + other.label()
                        + " directives are not read, since it has "
                        + dialect.label()
                        + " ones"));
    for (Directive directive : directives(dialect, translation)) {
      switch (dialect) {
        case FLUX ->
            directive
                .settings(FluxDirectives.SWITCHES)
                .forEach(setting -> FluxDirectives.translate(setting, translation));
        case SLURM ->
            directive
                .settings(SlurmDirectives.SWITCHES)
                .forEach(setting -> SlurmDirectives.translate(setting, translation));
        case PBS ->
            directive
                .settings(PbsDirectives.SWITCHES)
                .forEach(setting -> PbsDirectives.translate(setting, translation));
      }
    }
    if (dialect != Dialect.FLUX) {
      translation
          .shape
          .options()
          .forEach(option -> translation.add(new Directive(name, List.of()), option));
    }
    return translation;
  }

  private List<Directive> directives(Dialect dialect, Translation translation) {
    List<Directive> directives = new ArrayList<>();
    boolean hasBegun = false;
    for (int at = 0; at < lines.size(); at++) {
      Matcher line = dialect.line.matcher(lines.get(at));
      String place =
          name + ", line " + (at + 1) + ": " + FormatException.shorten(lines.get(at).strip(), 80);
      if (!line.matches() || isCommand(lines.get(at))) {
        hasBegun |= isCommand(lines.get(at));
      } else if (hasBegun) {
        // RFC 36 makes this an error. Slurm and PBS pass over it, as when a script writes another.
        if (dialect == Dialect.FLUX) {
          throw new FailureException(place + ": a directive must come before the first command");
        }
        translation.note(place + ": not read, since it comes after the first command");
      } else {
        StringBuilder words = new StringBuilder(line.group(2));
        // RFC 36 lets a value in triple quotes go on in the directives that follow.
        for (long quotes = TRIPLE_QUOTE.matcher(words).results().count();
            quotes % 2 == 1 && at + 1 < lines.size() && line.reset(lines.get(at + 1)).matches();
            at++) {
          words.append('\n').append(line.group(2).replaceFirst("^ ", ""));
          quotes += TRIPLE_QUOTE.matcher(line.group(2)).results().count();
        }
        directives.add(Directive.parse(place, words.toString().replaceAll("(\"\"\"|''')\n", "$1")));
      }
    }
    return directives;
  }

  /** What the job finds in its temporary directory. */
  public Map<String, byte[]> files(Dialect dialect) throws IOException {
    Map<String, byte[]> files =
        new TreeMap<>(Map.of("script", text.getBytes(ISO_8859_1), "start", resource("start.sh")));
    if (dialect == Dialect.SLURM) {
      files.put("bin/srun", resource("srun.sh"));
    }
    return files;
  }

  private static byte[] resource(String file) throws IOException {
    try (InputStream in = requireNonNull(BatchScript.class.getResourceAsStream(file))) {
      return in.readAllBytes();
    }
  }
}
