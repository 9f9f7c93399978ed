package dev.daybook.backend.monitor.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;

/** The secret that routes with data need. */
public final class HttpToken {
  private static final int BYTES = 32;

  private final String text;

  private HttpToken(String text) {
    this.text = text;
  }

  public static HttpToken random() {
    byte[] random = new byte[BYTES];
    new SecureRandom().nextBytes(random);
    return new HttpToken(HexFormat.of().formatHex(random));
  }

  /**
   * A backend's, made on first use. Those who may read the journal may read it too. The caller
   * holds the state directory's lock.
   */
  public static HttpToken of(StateDirectory dir) throws IOException {
    Path file = dir.root().resolve("http-token");
    if (Files.notExists(file) || Files.size(file) == 0) {
      Files.deleteIfExists(file);
      Files.createFile(
          file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      Files.setPosixFilePermissions(
          Files.writeString(file, random().text + "\n"),
          PosixFilePermissions.fromString("rw-r-----"));
    }
    String token = Files.readString(file).strip();
    if (token.isEmpty()) {
      throw new IOException(file + " is blank; remove it, and a new token is made");
    }
    return new HttpToken(token);
  }

  public String text() {
    return text;
  }

  boolean is(String offered) {
    return MessageDigest.isEqual(offered.getBytes(UTF_8), text.getBytes(UTF_8));
  }

  /** Whether the value of an Authorization header bears it. */
  boolean isBorneBy(String authorization) {
    String scheme = "Bearer ";
    return authorization.regionMatches(true, 0, scheme, 0, scheme.length())
        && is(authorization.substring(scheme.length()));
  }
}
