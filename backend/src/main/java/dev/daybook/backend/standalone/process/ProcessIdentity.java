package dev.daybook.backend.standalone.process;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names one process for ever, which a pid alone does not. */
record ProcessIdentity(long pid, long startTicks, String bootId) {
  private static final Pattern ENCODED = Pattern.compile("(\\d{1,18}) (\\d{1,18}) (\\S+)");

  static Optional<ProcessIdentity> decode(String text) {
    Matcher parts = ENCODED.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new ProcessIdentity(
            Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)), parts.group(3)));
  }

  String encode() {
    return pid + " " + startTicks + " " + bootId;
  }
}
