package dev.daybook.statemachine.format;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Amounts of memory as users type them. Every unit is a power of 1024. */
public final class Sizes {
  private static final String UNITS = "BKMGTP";
  private static final Pattern SIZE =
      Pattern.compile("(\\d{1,19}(?:\\.\\d{1,19})?|\\.\\d{1,19})\\s*(?:([KMGTP])(?:I?B|I)?|B)?");

  private Sizes() {}

  /** Reads sizes such as {@code 512M} or {@code 1.5GiB}. A bare number is bytes. */
  public static long parseBytes(String text) {
    Matcher size = SIZE.matcher(text.strip().toUpperCase(Locale.ROOT));
    if (!size.matches() || (size.group(2) == null && size.group(1).contains("."))) {
      throw FormatException.expected("a size such as 512M or 1.5G", text);
    }
    int power = size.group(2) == null ? 0 : UNITS.indexOf(size.group(2));
    try {
      return new BigDecimal(size.group(1))
          .multiply(unit(power))
          .setScale(0, RoundingMode.CEILING)
          .longValueExact();
    } catch (ArithmeticException tooLarge) {
      throw FormatException.expected("a size below 8192P", text);
    }
  }

  /** For people: at most two decimals, in the largest unit that fits. */
  public static String format(long bytes) {
    int power =
        Math.min(UNITS.length() - 1, (63 - Long.numberOfLeadingZeros(Math.abs(bytes))) / 10);
    BigDecimal amount = BigDecimal.valueOf(bytes).divide(unit(power), 2, RoundingMode.HALF_UP);
    return amount.stripTrailingZeros().toPlainString() + UNITS.charAt(power);
  }

  private static BigDecimal unit(int power) {
    return BigDecimal.valueOf(1L << (10 * power));
  }
}
