package dev.daybook.statemachine.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The language of {@code --requires} (RFC 35), such as {@code ssd and not host:node[0-3]}. As in
 * Flux, {@code a|b&c} is {@code a|(b&c)}, but {@code a|b c} is {@code (a|b)&c}.
 */
public final class ConstraintQuery {
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\s*+(&&?|\\|\\|?|[-()]|(?:[^\\s()|&'\":]*+:)?(?:'[^']*+'|\"[^\"]*+\")|[^\\s()|&'\"]++|\\z)");

  private final String query;
  private final Matcher tokens;

  /** The next token, which is empty at the end. */
  private String token = "";

  private int position;

  private ConstraintQuery(String query) {
    this.query = query;
    this.tokens = TOKEN.matcher(query);
    advance();
  }

  /** The RFC 31 form of a query, which {@link Constraint#fromJson(JsonNode)} is sure to accept. */
  public static JsonNode parse(String query) {
    ConstraintQuery parser = new ConstraintQuery(query);
    JsonNode constraint = parser.expression(1);
    if (!parser.token.isEmpty()) {
      throw parser.error("\")\" closes nothing");
    }
    Constraint.fromJson(constraint);
    return constraint;
  }

  private ObjectNode expression(int depth) {
    ObjectNode left = conjunction(depth);
    while (!token.isEmpty() && !token.equals(")")) {
      left =
          accept("|", "||", "or")
              ? join("or", left, conjunction(depth))
              : and(left, conjunction(depth));
    }
    return left;
  }

  private ObjectNode conjunction(int depth) {
    ObjectNode left = operand(depth);
    while (accept("&", "&&", "and") || at("not", "-")) {
      left = and(left, operand(depth));
    }
    return left;
  }

  private ObjectNode operand(int depth) {
    if (depth > Constraint.MAX_DEPTH) {
      throw error("nested deeper than " + Constraint.MAX_DEPTH + " levels");
    }
    if (accept("not")) {
      return apply("not", operand(depth + 1));
    }
    if (accept("-")) {
      return apply("not", term());
    }
    if (!accept("(")) {
      return term();
    }
    ObjectNode inner = expression(depth + 1);
    if (!accept(")")) {
      throw error("\"(\" is not closed");
    }
    return inner;
  }

  private ObjectNode term() {
    if (at("", "(", ")", "-", "not", "&", "&&", "and", "|", "||", "or")) {
      throw error(
          "expected a property, host:NAMES or rank:IDS "
              + (token.isEmpty() ? "at the end" : "before " + FormatException.quote(token)));
    }
    String text = token.replace("'", "").replace("\"", "");
    int colon = text.indexOf(':');
    String operator = colon < 0 ? "properties" : text.substring(0, colon);
    String value = text.substring(colon + 1);
    if (value.isEmpty()) {
      throw error(FormatException.quote(token) + " needs a value");
    }
    ObjectNode term = Json.object();
    switch (operator) {
      case "properties" -> List.of(value.split(",", -1)).forEach(term.putArray("properties")::add);
      case "host", "hosts", "hostlist" -> term.putArray("hostlist").add(value);
      case "rank", "ranks" -> term.putArray("ranks").add(value);
      default ->
          throw error(
              "expected host:, rank: or properties:, got " + FormatException.quote(operator + ":"));
    }
    advance();
    return term;
  }

  private static ObjectNode and(ObjectNode left, ObjectNode right) {
    if (left.has("properties") && right.has("properties")) {
      left.withArrayProperty("properties").addAll(right.withArrayProperty("properties"));
      return left;
    }
    return join("and", left, right);
  }

  private static ObjectNode join(String operator, ObjectNode left, ObjectNode right) {
    ObjectNode joined = left.has(operator) ? left : apply(operator, left);
    joined.withArrayProperty(operator).add(right);
    return joined;
  }

  private static ObjectNode apply(String operator, ObjectNode operand) {
    return Json.object().set(operator, Json.array().add(operand));
  }

  private boolean at(String... spellings) {
    return Arrays.asList(spellings).contains(token);
  }

  private boolean accept(String... spellings) {
    boolean found = at(spellings);
    if (found) {
      advance();
    }
    return found;
  }

  private void advance() {
    if (!tokens.region(position, query.length()).lookingAt()) {
      throw error("a quote is not closed");
    }
    token = tokens.group(1);
    position = tokens.end();
  }

  private FormatException error(String problem) {
    return new FormatException(
        "invalid constraint " + FormatException.quote(query) + ": " + problem);
  }
}
