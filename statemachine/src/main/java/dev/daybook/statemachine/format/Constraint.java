package dev.daybook.statemachine.format;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Which nodes a job may use (RFC 31). Two are equal if they were written alike. */
public final class Constraint {
  public static final Constraint ANY = new Constraint("{}", Nodes::all);

  static final int MAX_DEPTH = 20;
  private static final int MAX_VALUES = 4096;
  private static final int MAX_HOSTS = 1 << 17;
  private static final String RESERVED = "!&'\"^`|()";

  /** The cluster, as sets of ranks. */
  public interface Nodes {
    IdSet all();

    IdSet withProperty(String name);

    /** The ranks of those of the hosts that exist. */
    IdSet named(List<String> hosts);
  }

  private interface Term {
    IdSet select(Nodes nodes);
  }

  private final String json;
  private final Term term;

  private Constraint(String json, Term term) {
    this.json = json;
    this.term = term;
  }

  /** Reads at most 20 levels and 4,096 values, which may name 131,072 hosts in all. */
  public static Constraint fromJson(JsonNode json) {
    return fromJson(Fields.of(json, "constraints"));
  }

  public static Constraint fromJson(Fields fields) {
    if (fields.node().isEmpty()) {
      return ANY;
    }
    Term term = new Reader().term(fields, 1);
    return new Constraint(Json.text(fields.node()), term);
  }

  public static void checkPropertyName(String name) {
    if (name.isEmpty()
        || name.chars().anyMatch(c -> RESERVED.indexOf(c) >= 0 || Character.isISOControl(c))) {
      throw FormatException.expected("a property name with none of " + RESERVED, name);
    }
  }

  public JsonNode toJson() {
    return Json.parse(json);
  }

  /** The ranks that satisfy this, always among {@code nodes.all()}. */
  public IdSet select(Nodes nodes) {
    return term.select(nodes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Constraint constraint && json.equals(constraint.json);
  }

  @Override
  public int hashCode() {
    return json.hashCode();
  }

  @Override
  public String toString() {
    return json;
  }

  /** Turns one constraint into set algebra, and counts it against the limits. */
  private static final class Reader {
    private int values;
    private long hosts;

    Term term(Fields fields, int depth) {
      if (fields.node().isEmpty()) {
        return Nodes::all;
      }
      String operator = fields.node().fieldNames().next();
      if (fields.node().size() > 1) {
        throw fields.error(operator, "must be the only key; join several with \"and\"");
      }
      if (!fields.has(operator)) {
        throw fields.expected(operator, "a list");
      }
      values += fields.node().get(operator).size();
      if (values > MAX_VALUES || depth > MAX_DEPTH) {
        throw fields.error(
            operator,
            "a constraint may have " + MAX_VALUES + " values and " + MAX_DEPTH + " levels");
      }
      return switch (operator) {
        case "and" -> allOf(operands(fields, operator, depth));
        // Flux takes an empty "or" to match everything.
        case "or" ->
            fields.node().get(operator).equals(Json.array())
                ? Nodes::all
                : anyOf(operands(fields, operator, depth));
        case "not" -> not(allOf(operands(fields, operator, depth)));
        case "properties" -> allOf(leaves(fields, operator, Reader::property));
        case "hostlist" -> anyOf(leaves(fields, operator, this::hostlist));
        case "ranks" -> anyOf(leaves(fields, operator, Reader::ranks));
        default ->
            throw fields.error(
                operator,
                "unknown operator; expected one of properties, hostlist, ranks, and, or, not");
      };
    }

    private List<Term> operands(Fields fields, String operator, int depth) {
      return fields.objects(operator).stream().map(operand -> term(operand, depth + 1)).toList();
    }

    private static List<Term> leaves(Fields fields, String operator, Function<String, Term> leaf) {
      List<String> texts = fields.texts(operator);
      try {
        return texts.stream().map(leaf).toList();
      } catch (FormatException e) {
        throw fields.error(operator, e.getMessage());
      }
    }

    private static Term property(String text) {
      boolean negated = text.startsWith("^");
      String name = negated ? text.substring(1) : text;
      checkPropertyName(name);
      Term having = nodes -> nodes.withProperty(name);
      return negated ? not(having) : having;
    }

    /** Expanded only when used, so that a waiting job holds no more than it sent. */
    private Term hostlist(String text) {
      hosts += Hostlist.count(text);
      if (hosts > MAX_HOSTS) {
        throw new FormatException("a constraint may name at most " + MAX_HOSTS + " hosts");
      }
      return nodes -> nodes.named(Hostlist.expand(text));
    }

    private static Term ranks(String text) {
      IdSet ranks = IdSet.parse(text);
      return nodes -> ranks.intersect(nodes.all());
    }

    private static Term not(Term term) {
      return nodes -> nodes.all().minus(term.select(nodes));
    }

    private static Term allOf(List<Term> terms) {
      return nodes ->
          terms.stream().map(term -> term.select(nodes)).reduce(nodes.all(), IdSet::intersect);
    }

    private static Term anyOf(List<Term> terms) {
      return nodes ->
          terms.stream()
              .map(term -> term.select(nodes))
              .reduce(IdSet.EMPTY, IdSet::union)
              .intersect(nodes.all());
    }
  }
}
