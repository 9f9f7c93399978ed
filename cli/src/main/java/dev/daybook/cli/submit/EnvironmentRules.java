package dev.daybook.cli.submit;

import static dev.daybook.cli.submit.AttributeOptions.child;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.UsageException;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Applies {@code --env} rules, in Flux's language, to a jobspec's environment. */
final class EnvironmentRules {
  private static final int MAX_FILE_DEPTH = 8;
  private static final Pattern REFERENCE =
      Pattern.compile("\\$(?:(\\$)|([A-Za-z_]\\w*)|\\{([A-Za-z_]\\w*)})?");
  private static final Pattern GLOB_TOKEN = Pattern.compile("\\[!?[^\\]]+]|.", Pattern.DOTALL);

  private final ObjectNode system;
  private final ObjectNode environment;
  private final Placeholders words;

  EnvironmentRules(ObjectNode system, Placeholders words) {
    this.system = system;
    this.environment = child(system, "environment");
    this.words = words;
  }

  void apply(String rule) {
    apply(rule, 0);
  }

  private void apply(String rule, int depth) {
    if (rule.startsWith("-")) {
      Predicate<String> matches = pattern(rule.substring(1));
      environment.properties().removeIf(variable -> matches.test(variable.getKey()));
    } else if (rule.startsWith("^")) {
      applyFile(rule.substring(1), depth + 1);
    } else if (rule.contains("=")) {
      assign(rule.substring(0, rule.indexOf('=')), rule.substring(rule.indexOf('=') + 1));
    } else {
      copy(pattern(rule));
    }
  }

  private void applyFile(String name, int depth) {
    if (depth > MAX_FILE_DEPTH) {
      throw new UsageException("--env: " + name + ": files nest over " + MAX_FILE_DEPTH + " deep");
    }
    for (String line : words.fileText(name).lines().map(String::strip).toList()) {
      if (!line.isEmpty() && !line.startsWith("#")) {
        apply(line, depth);
      }
    }
  }

  private void assign(String name, String template) {
    if (name.isEmpty()) {
      throw new UsageException("--env: expected a name before '=" + template + "'");
    }
    String value =
        REFERENCE.matcher(template).replaceAll(use -> Matcher.quoteReplacement(lookUp(use, name)));
    if (value.contains("{{")) {
      // A tag such as {{id}} has no value until the job starts.
      environment.remove(name);
      child(system, "shell", "options", "env-expand").put(name, value);
    } else {
      environment.put(name, value);
    }
  }

  private String lookUp(MatchResult reference, String assigned) {
    if (reference.group(1) != null) {
      return "$";
    }
    String name = reference.group(2) != null ? reference.group(2) : reference.group(3);
    if (name == null) {
      throw new UsageException("--env: " + assigned + ": write $NAME, ${NAME}, or $$ for a dollar");
    }
    String value = environment.path(name).asText(words.caller().environment().get(name));
    if (value == null) {
      throw new UsageException("--env: " + assigned + ": $" + name + " is not set");
    }
    return value;
  }

  private void copy(Predicate<String> matches) {
    for (Map.Entry<String, String> variable : words.caller().environment().entrySet()) {
      if (matches.test(variable.getKey()) && !environment.has(variable.getKey())) {
        environment.put(variable.getKey(), variable.getValue());
      }
    }
  }

  /** A glob matches a whole name, and a {@code /regex/} its start. */
  private static Predicate<String> pattern(String typed) {
    try {
      if (typed.startsWith("/")) {
        Pattern regex = Pattern.compile(typed.substring(1).replaceFirst("/$", ""));
        return name -> regex.matcher(name).lookingAt();
      }
      String regex =
          GLOB_TOKEN.matcher(typed).replaceAll(t -> Matcher.quoteReplacement(toRegex(t.group())));
      return Pattern.compile(regex, Pattern.DOTALL).asMatchPredicate();
    } catch (PatternSyntaxException e) {
      throw new UsageException("--env: bad pattern '" + typed + "': " + e.getDescription());
    }
  }

  private static String toRegex(String globToken) {
    return switch (globToken) {
      case "*" -> ".*";
      case "?" -> ".";
      default -> globToken.length() > 2 ? globToken.replace("[!", "[^") : Pattern.quote(globToken);
    };
  }
}
