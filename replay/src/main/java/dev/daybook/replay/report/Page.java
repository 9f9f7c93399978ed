package dev.daybook.replay.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Writer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** Writes the HTML, with its style and scripts inlined under a policy that allows nothing else. */
final class Page {
  private static final List<String> SCRIPTS =
      List.of("text", "model", "raster", "timeline", "gestures", "job", "panels", "main");

  private final Writer out;
  private final String head;
  private final String tail;

  Page(Writer out) throws IOException {
    StringBuilder script = new StringBuilder("'use strict';\n");
    for (String name : SCRIPTS) {
      script.append(resource(name + ".js"));
    }
    String style = resource("report.css");
    String policy =
        "default-src 'none'; base-uri 'none'; form-action 'none'; style-src '%s'; script-src '%s'"
            .formatted(hash(style), hash(script.toString()));
    String[] parts = resource("report.html").split("<!-- data -->\n", 2);
    this.out = out;
    this.head =
        parts[0]
            .replace("{policy}", policy)
            .replace("<!-- style -->", "<style>" + style + "</style>");
    this.tail = parts[1].replace("<!-- script -->", "<script>" + script + "</script>");
  }

  void begin() throws IOException {
    out.write(head);
  }

  /**
   * Embeds data as gzip in Base64, which is small, and in which nothing that users wrote can be
   * markup.
   */
  void data(String id, JsonNode json) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(packed)) {
      gzip.write(Json.bytes(json));
    }
    out.write("<script type=\"application/gzip\" id=\"" + id + "\">");
    out.write(Base64.getEncoder().encodeToString(packed.toByteArray()));
    out.write("</script>\n");
  }

  void end() throws IOException {
    out.write(tail);
  }

  /** With the line ends that a browser hashes, whatever the checkout's are. */
  private static String resource(String name) throws IOException {
    try (InputStream in = requireNonNull(Page.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8).replace("\r\n", "\n");
    }
  }

  private static String hash(String text) {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
      return "sha256-" + Base64.getEncoder().encodeToString(digest);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }
}
