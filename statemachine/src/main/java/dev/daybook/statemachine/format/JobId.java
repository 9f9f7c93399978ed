package dev.daybook.statemachine.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A job's id (RFC 19): 64 bits, unsigned. */
public record JobId(long value) implements Comparable<JobId> {
  /** The bits that are set in the ids of the 16 generators that Flux's job-ingest leaves unused. */
  private static final long SPARE = (16_384L - 16) << 10;

  private static final String BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
  private static final Pattern SPELLINGS =
      Pattern.compile(
          "(?:job\\.)?(?:[ƒf](?<f58>["
              + BASE58
              + "]+)|(?<decimal>[0-9]+)|0x(?<hex>\\p{XDigit}+)"
              + "|(?<dothex>\\p{XDigit}{1,4}(?:\\.\\p{XDigit}{1,4}){3}))");

  /** Reads F58 (after ƒ or f), decimal, hex or dothex, with or without {@code job.} in front. */
  public static JobId parse(String text) {
    Matcher id = SPELLINGS.matcher(text.strip());
    if (!id.matches()) {
      throw FormatException.expected("a job id such as f2Ab9 or 12566134785", text);
    }
    try {
      if (id.group("f58") != null) {
        return new JobId(parseBase58(id.group("f58")));
      }
      if (id.group("decimal") != null) {
        return new JobId(Long.parseUnsignedLong(id.group("decimal")));
      }
      if (id.group("hex") != null) {
        return new JobId(Long.parseUnsignedLong(id.group("hex"), 16));
      }
      return new JobId(parseDothex(id.group("dothex")));
    } catch (NumberFormatException tooLarge) {
      throw FormatException.expected("a job id that fits in 64 bits", text);
    }
  }

  private static long parseBase58(String digits) {
    long value = 0;
    for (int i = 0; i < digits.length(); i++) {
      int digit = BASE58.indexOf(digits.charAt(i));
      if (Long.compareUnsigned(value, Long.divideUnsigned(-1L - digit, 58)) > 0) {
        throw new NumberFormatException();
      }
      value = value * 58 + digit;
    }
    return value;
  }

  private static long parseDothex(String groups) {
    long value = 0;
    for (String group : groups.split("\\.", -1)) {
      value = (value << 16) | Integer.parseInt(group, 16);
    }
    return value;
  }

  /** Reads an integer, signed as Flux sends it (its "any job" is -1) or unsigned. */
  public static JobId fromJson(Fields fields, String key) {
    JsonNode id = fields.node().path(key);
    if (!id.isIntegralNumber()
        || !(id.canConvertToLong() || id.bigIntegerValue().shiftRight(Long.SIZE).signum() == 0)) {
      throw fields.expected(key, "a job id as a 64-bit integer");
    }
    return new JobId(id.longValue());
  }

  /** A higher id, which job-ingest can never give. */
  public JobId nextSpare() {
    return new JobId((value + 1) | SPARE);
  }

  public boolean isSpare() {
    return (value & SPARE) == SPARE;
  }

  /** A signed integer, since Flux's clients can read no other. */
  public JsonNode toJson() {
    return JsonNodeFactory.instance.numberNode(value);
  }

  public String f58Plain() {
    return base58('f');
  }

  public String decimal() {
    return Long.toUnsignedString(value);
  }

  public String dothex() {
    StringBuilder text = new StringBuilder(HexFormat.of().toHexDigits(value));
    return text.insert(12, '.').insert(8, '.').insert(4, '.').toString();
  }

  @Override
  public String toString() {
    return base58('ƒ');
  }

  @Override
  public int compareTo(JobId other) {
    return Long.compareUnsigned(value, other.value);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JobId id && value == id.value;
  }

  /** Scatters the milliseconds. {@link Long#hashCode} lays them over the ids within each one. */
  @Override
  public int hashCode() {
    return (int) (value >>> 24) * 0x9E3779B9 + (int) value;
  }

  private String base58(char prefix) {
    StringBuilder reversed = new StringBuilder();
    long rest = value;
    do {
      reversed.append(BASE58.charAt((int) Long.remainderUnsigned(rest, 58)));
      rest = Long.divideUnsigned(rest, 58);
    } while (rest != 0);
    return reversed.append(prefix).reverse().toString();
  }
}
