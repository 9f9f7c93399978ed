package dev.daybook.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.statemachine.format.FormatException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;

/**
 * A jobspec as it is submitted, which Flux calls J: {@code header.jobspec.signature}, the first two
 * in base64. No signature is checked here, so the caller compares {@link #userid} with the sender.
 */
public final class JobspecEnvelope {
  /** The mechanism, and the signature, of an unsigned envelope. */
  public static final String UNSIGNED = "none";

  private static final int MAX_HEADER_CHARS = 4096;

  private record Header(long userid, String mechanism) {}

  private final long userid;
  private final String mechanism;
  private final byte[] jobspec;

  private JobspecEnvelope(long userid, String mechanism, byte[] jobspec) {
    this.userid = userid;
    this.mechanism = mechanism;
    this.jobspec = jobspec;
  }

  /** An unsigned envelope. */
  public static String wrap(byte[] jobspec, long userid) {
    String header =
        String.join("\0", "version", "i1", "userid", "i" + userid, "mechanism", "s" + UNSIGNED, "");
    Base64.Encoder base64 = Base64.getEncoder();
    return String.join(
        ".",
        base64.encodeToString(header.getBytes(UTF_8)),
        base64.encodeToString(jobspec),
        UNSIGNED);
  }

  /**
   * Takes an envelope apart.
   *
   * @throws FormatException if it is garbled
   */
  public static JobspecEnvelope open(String j) {
    int headerEnd = j.indexOf('.');
    int jobspecEnd = j.indexOf('.', headerEnd + 1);
    if (jobspecEnd < 0) {
      throw new FormatException("expected header.jobspec.signature");
    }
    Header header = header(j.substring(0, headerEnd));
    if (header.mechanism.equals(UNSIGNED) && !j.substring(jobspecEnd + 1).equals(UNSIGNED)) {
      throw new FormatException("the signature of an unsigned jobspec must be 'none'");
    }
    return new JobspecEnvelope(
        header.userid, header.mechanism, base64(j.substring(headerEnd + 1, jobspecEnd), "jobspec"));
  }

  private static Header header(String section) {
    Map<String, String> fields = fields(section);
    if (!field(fields, "version", "i").equals("1")) {
      throw new FormatException("only version 1 is known");
    }
    String mechanism = field(fields, "mechanism", "s");
    try {
      return new Header(
          Integer.toUnsignedLong(Integer.parseUnsignedInt(field(fields, "userid", "i"))),
          mechanism);
    } catch (NumberFormatException e) {
      throw new FormatException("the header's userid must be from 0 to 4294967295");
    }
  }

  /** Keys and values alternate, and each ends with a NUL. */
  private static Map<String, String> fields(String section) {
    if (section.length() > MAX_HEADER_CHARS) {
      throw new FormatException("the header is over " + MAX_HEADER_CHARS + " characters");
    }
    String[] words = new String(base64(section, "header"), UTF_8).split("\0", -1);
    Map<String, String> header = new HashMap<>();
    for (int i = 0; i + 1 < words.length; i += 2) {
      header.put(words[i], words[i + 1]);
    }
    return header;
  }

  /** A value starts with a letter that gives its type. */
  private static String field(Map<String, String> header, String key, String type) {
    String value = header.get(key);
    if (value == null || !value.startsWith(type)) {
      throw new FormatException("the header has no " + key);
    }
    return value.substring(1);
  }

  private static byte[] base64(String section, String name) {
    try {
      return Base64.getDecoder().decode(section);
    } catch (IllegalArgumentException e) {
      throw new FormatException("the " + name + " is not base64");
    }
  }

  /** Whose job the header says this is. */
  public long userid() {
    return userid;
  }

  public String mechanism() {
    return mechanism;
  }

  /**
   * The jobspec's bytes, as they were submitted. They are not copied, so nobody may change them.
   */
  public byte[] jobspec() {
    return jobspec;
  }
}
