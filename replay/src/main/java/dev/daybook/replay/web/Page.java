package dev.daybook.replay.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** The HTML, with its style and scripts inlined under a policy that allows nothing else. */
public final class Page {
  private static final String D3 = "/META-INF/resources/webjars/d3/7.9.0/";
  private static final List<String> SCRIPTS =
      List.of(
          "text",
          "clock",
          "model",
          "feed",
          "search",
          "address",
          "raster",
          "timeline",
          "gestures",
          "summary",
          "overview",
          "instant",
          "jobs",
          "usage",
          "details",
          "controls",
          "main");

  private final String policy;
  private final String head;
  private final String tail;

  /** A page that is served asks its server for data. Any other must carry its own. */
  public Page(boolean isServed) throws IOException {
    StringBuilder script = new StringBuilder("'use strict';\n");
    for (String name : SCRIPTS) {
      script.append(resource(name + ".js"));
    }
    String library = "/*\n" + resource(D3 + "LICENSE") + "*/\n" + resource(D3 + "dist/d3.min.js");
    String style = resource("page.css");
    String[] parts = resource("page.html").split("<!-- data -->\n", 2);
    this.policy =
        "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; connect-src '%s'; style-src '%s'; script-src '%s' '%s'"
            .formatted(
                isServed ? "self" : "none", hash(style), hash(library), hash(script.toString()));
    this.head =
        parts[0]
            .replace("{policy}", policy)
            .replace("<!-- style -->", "<style>" + style + "</style>");
    this.tail =
        parts[1].replace(
            "<!-- script -->", "<script>" + library + "</script>\n<script>" + script + "</script>");
  }

  /** Its content security policy. */
  public String policy() {
    return policy;
  }

  /** The page with no data in it. */
  public String html() {
    return head + tail;
  }

  String head() {
    return head;
  }

  String tail() {
    return tail;
  }

  /** Data to embed. Gzip in Base64 is small, and nothing in it that users wrote can be markup. */
  static String data(String id, JsonNode json) throws IOException {
    return "<script type=\"application/gzip\" id=\"%s\">%s</script>\n"
        .formatted(id, Base64.getEncoder().encodeToString(gzip(json)));
  }

  static byte[] gzip(JsonNode json) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream gzip =
        new GZIPOutputStream(packed, 1 << 16) {
          {
            def.setLevel(Deflater.BEST_SPEED);
          }
        }) {
      gzip.write(Json.bytes(json));
    }
    return packed.toByteArray();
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
