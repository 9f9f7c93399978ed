package dev.daybook.statemachine.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.zip.GZIPInputStream;

/** The files that were recorded from Flux. */
public final class Recordings {
  private Recordings() {}

  public static byte[] bytes(String name) {
    try (InputStream in = Recordings.class.getResourceAsStream("/flux/" + name)) {
      Objects.requireNonNull(in, name);
      return (name.endsWith(".gz") ? new GZIPInputStream(in) : in).readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static ObjectNode json(String name) {
    return (ObjectNode) Json.parse(bytes(name));
  }

  public static List<JsonNode> lines(String name) {
    return new String(bytes(name), UTF_8).lines().map(Json::parse).toList();
  }
}
