package dev.daybook.cli.job;

import java.util.List;
import java.util.Locale;

/** RFC 43 gives states and results as bits. These are their names. */
final class JobNames {
  private static final List<String> STATES =
      List.of("NEW", "DEPEND", "PRIORITY", "SCHED", "RUN", "CLEANUP", "INACTIVE");
  private static final List<String> RESULTS = List.of("COMPLETED", "FAILED", "CANCELED", "TIMEOUT");

  static final int PENDING = 2 | 4 | 8;
  static final int RUNNING = 16 | 32;
  static final int ACTIVE = PENDING | RUNNING;
  static final int INACTIVE = 64;

  private JobNames() {}

  static String state(int bit) {
    return name(STATES, bit);
  }

  static String result(int bit) {
    return name(RESULTS, bit);
  }

  /** The bits of a state or a virtual state, or zero if there is none of this name. */
  static int stateBits(String name) {
    return switch (normal(name)) {
      case "PENDING" -> PENDING;
      case "RUNNING" -> RUNNING;
      case "ACTIVE" -> ACTIVE;
      default -> bit(STATES, normal(name));
    };
  }

  /** The bit of a result, or zero if there is none of this name. */
  static int resultBit(String name) {
    return bit(RESULTS, normal(name).replace("CANCELLED", "CANCELED"));
  }

  private static String normal(String name) {
    return name.strip().toUpperCase(Locale.ROOT);
  }

  private static int bit(List<String> names, String name) {
    return names.contains(name) ? 1 << names.indexOf(name) : 0;
  }

  private static String name(List<String> names, int bit) {
    int index = Integer.numberOfTrailingZeros(bit);
    return index < names.size() ? names.get(index) : "UNKNOWN";
  }
}
