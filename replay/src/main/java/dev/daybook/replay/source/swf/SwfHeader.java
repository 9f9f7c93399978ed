package dev.daybook.replay.source.swf;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The numbers that a trace's comments give. */
public final class SwfHeader {
  private static final Pattern ENTRY = Pattern.compile(";\\s*(\\w+)\\s*:\\s*(\\d{1,12})\\b.*");

  /** For a trace that does not say when it began: the start of 2000. */
  private static final long DEFAULT_START = 946_684_800;

  private final Map<String, Long> entries = new HashMap<>();

  void take(String comment) {
    Matcher entry = ENTRY.matcher(comment);
    if (entry.matches()) {
      entries.put(entry.group(1).toLowerCase(Locale.ROOT), Long.parseLong(entry.group(2)));
    }
  }

  boolean hasStart() {
    return entries.containsKey("unixstarttime");
  }

  /** What the jobs' times are counted from, in seconds since 1970. */
  public long start() {
    return entries.getOrDefault("unixstarttime", DEFAULT_START);
  }

  /** Zero if it does not say. */
  public long processors() {
    return entries.getOrDefault("maxprocs", entries.getOrDefault("maxnodes", 0L));
  }
}
