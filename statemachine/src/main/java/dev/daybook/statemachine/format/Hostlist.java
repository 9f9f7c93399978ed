package dev.daybook.statemachine.format;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Ordered lists of host names, such as {@code login,node[01-16]} (RFC 29). */
public final class Hostlist {
  private static final int MAX_HOSTS = 1 << 20;
  private static final int MAX_CHARACTERS = 32 << 20;
  private static final int MAX_NAME = 255;

  private static final Pattern ITEM =
      Pattern.compile(
          "([!-~&&[^\\[\\],]]*+)(?:\\[([0-9,-]++)\\]([!-~&&[^\\[\\],]]*+))?+(\\s*+,\\s*+(?!\\z)|\\s++|\\z)");

  /** Hosts that differ only in a number. A width of 0 stands for one name with no number. */
  private record Run(String prefix, long first, long last, int width, String suffix) {
    long size() {
      return last - first + 1;
    }

    String host(long number) {
      return width == 0 ? prefix : prefix + Digits.pad(number, width) + suffix;
    }
  }

  private Hostlist() {}

  /**
   * The names, in order. More than 1,048,576, or 32 MiB of them, are refused before any is made.
   */
  public static List<String> expand(String text) {
    List<String> hosts = new ArrayList<>();
    for (Run run : parse(text)) {
      for (long number = run.first(); number <= run.last(); number++) {
        hosts.add(run.host(number));
      }
    }
    return Collections.unmodifiableList(hosts);
  }

  /** Checks a hostlist and counts its names without making them. */
  static long count(String text) {
    return parse(text).stream().mapToLong(Run::size).sum();
  }

  private static List<Run> parse(String input) {
    String text = input.strip();
    Runs runs = new Runs(text);
    Matcher item = ITEM.matcher(text);
    for (int at = 0; at < text.length(); at = item.end()) {
      if (!item.region(at, text.length()).lookingAt() || item.start(4) == at) {
        throw malformed(text);
      }
      String prefix = item.group(1);
      if (item.start(2) < 0) {
        runs.add(new Run(prefix, 0, 0, 0, ""));
      } else {
        runs.addRanges(prefix, item.group(2) + ",", item.group(3));
      }
    }
    return runs.all;
  }

  /** The runs of one hostlist, held within the limits as they are read. */
  private static final class Runs {
    private final List<Run> all = new ArrayList<>();
    private final String text;
    private long hosts;
    private long characters;

    Runs(String text) {
      this.text = text;
    }

    void addRanges(String prefix, String ranges, String suffix) {
      for (int at = 0; at < ranges.length(); ) {
        String range = ranges.substring(at, ranges.indexOf(',', at));
        int dash = range.indexOf('-');
        int width = dash < 0 ? range.length() : dash;
        long first = Digits.parse(range, 0, width);
        long last = Digits.parse(range, dash + 1, range.length());
        if (first < 0 || last < first) {
          throw malformed(text);
        }
        add(new Run(prefix, first, last, width, suffix));
        at += range.length() + 1;
      }
    }

    void add(Run run) {
      int longest = run.host(run.last()).length();
      if (longest > MAX_NAME) {
        throw FormatException.expected("host names of at most " + MAX_NAME + " characters", text);
      }
      hosts += run.size();
      if (hosts > MAX_HOSTS) {
        throw FormatException.expected("a hostlist of at most " + MAX_HOSTS + " hosts", text);
      }
      characters += run.size() * longest;
      if (characters > MAX_CHARACTERS) {
        throw FormatException.expected(
            "a hostlist that expands to at most " + Sizes.format(MAX_CHARACTERS), text);
      }
      all.add(run);
    }
  }

  private static FormatException malformed(String text) {
    return FormatException.expected("a hostlist such as login,node[0-3,7]", text);
  }

  /** The hostlist that expands to these names, in this order. */
  public static String compress(List<String> hosts) {
    if (hosts.size() == 1) {
      return hosts.get(0);
    }
    List<Run> runs = runsOf(hosts);
    StringBuilder text = new StringBuilder();
    for (int from = 0; from < runs.size(); ) {
      int to = from + 1;
      while (to < runs.size() && sharePrefix(runs.get(from), runs.get(to))) {
        to++;
      }
      text.append(from == 0 ? "" : ",");
      appendGroup(runs.subList(from, to), text);
      from = to;
    }
    return text.toString();
  }

  private static List<Run> runsOf(List<String> hosts) {
    List<Run> runs = new ArrayList<>();
    for (String host : hosts) {
      Run next = runOf(host);
      Run open = runs.isEmpty() ? null : runs.get(runs.size() - 1);
      if (open != null && sharePrefix(open, next) && open.host(open.last() + 1).equals(host)) {
        runs.set(
            runs.size() - 1, new Run(open.prefix(), open.first(), next.last(), open.width(), ""));
      } else {
        runs.add(next);
      }
    }
    return runs;
  }

  private static Run runOf(String host) {
    int start = host.length();
    while (start > 0 && Digits.isDigit(host.charAt(start - 1))) {
      start--;
    }
    long number = Digits.parse(host, start, host.length());
    return number < 0
        ? new Run(host, 0, 0, 0, "")
        : new Run(host.substring(0, start), number, number, host.length() - start, "");
  }

  private static boolean sharePrefix(Run a, Run b) {
    return a.width() > 0 && b.width() > 0 && a.prefix().equals(b.prefix());
  }

  private static void appendGroup(List<Run> group, StringBuilder text) {
    Run head = group.get(0);
    if (group.size() == 1 && head.size() == 1) {
      text.append(head.host(head.first()));
      return;
    }
    text.append(head.prefix());
    char separator = '[';
    for (Run run : group) {
      text.append(separator).append(Digits.pad(run.first(), run.width()));
      if (run.size() > 1) {
        text.append('-').append(Digits.pad(run.last(), run.width()));
      }
      separator = ',';
    }
    text.append(']');
  }
}
