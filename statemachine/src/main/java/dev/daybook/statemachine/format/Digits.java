package dev.daybook.statemachine.format;

/** Bare ASCII decimals. {@link Long#parseLong} also takes signs and other scripts' digits. */
final class Digits {
  private static final int MAX_LENGTH = 18;

  private Digits() {}

  /** The number between two offsets, or -1 unless it is 1 to 18 digits. */
  static long parse(String text, int from, int to) {
    if (to <= from || to - from > MAX_LENGTH) {
      return -1;
    }
    long value = 0;
    for (int i = from; i < to; i++) {
      if (!isDigit(text.charAt(i))) {
        return -1;
      }
      value = value * 10 + (text.charAt(i) - '0');
    }
    return value;
  }

  static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  static String pad(long value, int width) {
    String digits = Long.toString(value);
    return digits.length() >= width ? digits : "0".repeat(width - digits.length()) + digits;
  }
}
