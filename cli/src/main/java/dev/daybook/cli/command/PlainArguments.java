package dev.daybook.cli.command;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the usual command lines without picocli, whose reading of annotations would take half of a
 * command's time. Whatever is less than plain is left to picocli, help and every mistake included.
 */
public final class PlainArguments {
  private final List<String> words;
  private int next;
  private @Nullable String attached;
  private boolean plain = true;

  PlainArguments(List<String> words) {
    this.words = words;
  }

  /** Returns whether the line was plain. If it was not, the command is half set, and of no use. */
  boolean readInto(Invocation invocation, QuickParsedCommand command) {
    while (atOption()) {
      plain = invocation.take(option(), this) && plain && attached == null;
    }
    next++; // the subcommand's name
    while (atOption()) {
      String option = option();
      boolean known = invocation.take(option, this) || command.take(option, this);
      plain = known && plain && attached == null;
    }
    if (!plain) {
      return false;
    }
    List<String> operands = words.subList(next, words.size());
    for (String operand : operands) {
      if (operand.equals("--") || (operand.startsWith("-") && !(command instanceof TakesCommand))) {
        return false;
      }
    }
    command.takeOperands(operands);
    return true;
  }

  /** The value of the option that is being taken. */
  public String value() {
    String value = attached != null ? attached : next < words.size() ? words.get(next++) : "";
    attached = null;
    plain &= !value.isEmpty() && !value.startsWith("-") && !value.startsWith("=");
    return value;
  }

  /** The values of an option that takes a list separated by commas. */
  public List<String> values() {
    String value = value();
    List<String> values = List.of(value.split(",", -1));
    plain &= !values.contains("") && !value.contains("\"");
    return values;
  }

  private boolean atOption() {
    return plain && next < words.size() && words.get(next).startsWith("-");
  }

  /** Parts {@code --name=value} and {@code -nvalue}. */
  private String option() {
    String word = words.get(next++);
    boolean isLong = word.startsWith("--");
    int end = isLong ? word.indexOf('=') : word.length() > 2 ? 2 : -1;
    if (end < 0) {
      return word;
    }
    attached = word.substring(isLong ? end + 1 : end);
    return word.substring(0, end);
  }
}
