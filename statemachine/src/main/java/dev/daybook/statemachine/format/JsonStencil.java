package dev.daybook.statemachine.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A JSON text with some of its values cut out. Given another text that differs only in those, it
 * compares the rest as bytes, and parses just them.
 */
public final class JsonStencil {
  /** A gap is taken to end where so much of the text after it is first seen. */
  private static final int LANDMARK_BYTES = 16;

  /** Detection would let a value begin with a byte order mark, which a whole text's may not. */
  private static final JsonFactory UTF8_ONLY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .build();

  private final List<JsonPointer> gaps = new ArrayList<>();

  /** What comes before each gap, and after the last. */
  private final List<byte[]> pieces = new ArrayList<>();

  private JsonStencil() {}

  /** Cuts out those of some places that a valid text has. Null unless it is plain UTF-8. */
  public static @Nullable JsonStencil cut(byte[] text, Set<JsonPointer> places) {
    JsonStencil stencil = new JsonStencil();
    Set<String> keys = new HashSet<>();
    places.forEach(place -> keys.add(place.last().getMatchingProperty()));
    int from = 0;
    try (JsonParser in = UTF8_ONLY.createParser(text)) {
      for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
        if (token == JsonToken.FIELD_NAME
            && keys.contains(in.currentName())
            && places.contains(in.getParsingContext().pathAsPointer())) {
          stencil.gaps.add(in.getParsingContext().pathAsPointer());
          in.nextToken();
          int start = (int) in.currentTokenLocation().getByteOffset();
          stencil.pieces.add(Arrays.copyOfRange(text, from, start));
          in.skipChildren().finishToken();
          from = (int) in.currentLocation().getByteOffset();
        }
      }
    } catch (IOException e) {
      return null;
    }
    stencil.pieces.add(Arrays.copyOfRange(text, from, text.length));
    return stencil;
  }

  /** The places that were cut out, in the text's order. */
  public List<JsonPointer> gaps() {
    return Collections.unmodifiableList(gaps);
  }

  /** The value in each gap, or null if the text must be parsed as a whole to know. */
  public @Nullable List<JsonNode> valuesIn(byte[] text) {
    byte[] head = pieces.get(0);
    if (!isAt(head, head.length, text, 0)) {
      return null;
    }
    List<JsonNode> values = new ArrayList<>(gaps.size());
    int from = head.length;
    for (int next = 1; next < pieces.size(); next++) {
      byte[] piece = pieces.get(next);
      int until = next == gaps.size() ? text.length - piece.length : landmarkOf(piece, text, from);
      if (until <= from || !isAt(piece, piece.length, text, until)) {
        return null;
      }
      // That this is exactly one value proves that the gap's end was guessed right.
      try (JsonParser in = UTF8_ONLY.createParser(text, from, until - from)) {
        values.add(Json.readDocument(in));
      } catch (IOException | FormatException e) {
        return null;
      }
      from = until + piece.length;
    }
    return from == text.length ? values : null;
  }

  private static int landmarkOf(byte[] piece, byte[] text, int from) {
    int length = Math.min(piece.length, LANDMARK_BYTES);
    for (int at = from; at < text.length; at++) {
      if (text[at] == piece[0] && isAt(piece, length, text, at)) {
        return at;
      }
    }
    return -1;
  }

  private static boolean isAt(byte[] piece, int length, byte[] text, int at) {
    return at + length <= text.length && Arrays.equals(piece, 0, length, text, at, at + length);
  }
}
