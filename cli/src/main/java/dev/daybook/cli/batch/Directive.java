package dev.daybook.cli.batch;

import dev.daybook.cli.command.FailureException;
import dev.daybook.statemachine.format.FormatException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The words of a directive, or the options that it stands for.
 *
 * @param place the script's name, the line's number and its text
 */
public record Directive(String place, List<String> words) {
  private static final Pattern PIECE =
      Pattern.compile(
          "(\\s++)|\"\"\"(.*?)\"\"\"|'''(.*?)'''|\"([^\"]*+)\"|'([^']*+)'|\\\\(.)|([^\\s\"'\\\\]++)|(.)",
          Pattern.DOTALL);
  private static final int STRAY = 8;

  /** Parts text into words as a shell would, up to any comment. Nothing is expanded. */
  static Directive parse(String place, String text) {
    List<String> words = new ArrayList<>();
    boolean between = true;
    for (Matcher piece = PIECE.matcher(text);
        piece.find() && !(between && piece.group().startsWith("#"));
        between = piece.group(1) != null) {
      if (piece.group(STRAY) != null) {
        throw new Directive(place, words).refusal("a quote is not closed");
      }
      for (int group = 2; group < STRAY; group++) {
        if (piece.group(group) != null) {
          words.add((between ? "" : words.remove(words.size() - 1)) + piece.group(group));
        }
      }
    }
    return new Directive(place, words);
  }

  /** An option, with the value that is joined to it or follows it. */
  record Setting(Directive directive, String option, @Nullable String value) {
    String text() {
      if (value == null) {
        throw directive.refusal(option + " needs a value");
      }
      return value;
    }

    FailureException refusal(String problem) {
      return directive.refusal(problem);
    }

    FailureException unsupported(String what) {
      return refusal("Daybook cannot honour " + what + "; change or remove it");
    }

    <T> T read(String part, Function<String, T> parser) {
      try {
        return parser.apply(part);
      } catch (FormatException e) {
        throw refusal(e.getMessage());
      }
    }

    int count(String part) {
      if (!part.matches("\\d{1,9}")) {
        throw refusal("expected a number, not " + FormatException.quote(part));
      }
      return Integer.parseInt(part);
    }

    int count() {
      return count(text());
    }
  }

  /** Takes the options that have no value, so that it can tell a value from the next option. */
  List<Setting> settings(Set<String> switches) {
    List<Setting> settings = new ArrayList<>();
    for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
      String word = rest.next();
      if (!word.startsWith("-") || word.length() < 2) {
        throw refusal("expected an option, not " + FormatException.quote(word));
      }
      boolean isLong = word.startsWith("--");
      String option = isLong ? word.split("=", 2)[0] : word.substring(0, 2);
      String value =
          word.length() > option.length()
              ? word.substring(option.length() + (isLong ? 1 : 0))
              : !switches.contains(option) && rest.hasNext() ? rest.next() : null;
      settings.add(new Setting(this, option, value));
    }
    return settings;
  }

  public FailureException refusal(String problem) {
    return new FailureException(place + ": " + problem);
  }
}
