package dev.daybook.cli.manual;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** One command's help, in the macros of man(7). */
record ManPage(CommandSpec command) {
  String name() {
    return command.qualifiedName("-");
  }

  String roff(String version) {
    String title = escape(name().toUpperCase(Locale.ROOT));
    return ".TH %s 1 \"\" \"Daybook %s\" \"Daybook Manual\"\n.nh\n.ad l\n".formatted(title, version)
        + section("NAME", escape(name()) + " \\- " + escape(summary()) + "\n")
        + section("SYNOPSIS", synopsis())
        + section("DESCRIPTION", line(description()))
        + section("COMMANDS", commands())
        + section("ARGUMENTS", arguments(command.positionalParameters()))
        + section("OPTIONS", arguments(command.options()))
        + section("EXAMPLES", examples())
        + section("SEE ALSO", seeAlso());
  }

  private String description() {
    return text(command.usageMessage().description());
  }

  /** The first sentence, as whatis(1) shows it. */
  private String summary() {
    return description().split("\\.(\\s|$)", 2)[0].replace('\n', ' ');
  }

  private String synopsis() {
    Help help = new Help(command, Help.defaultColorScheme(Help.Ansi.OFF));
    return line(help.abbreviatedSynopsis().strip());
  }

  private String commands() {
    return command.subcommands().values().stream()
        .map(CommandLine::getCommandSpec)
        .map(ManPage::new)
        .map(page -> item(page.reference(), page.summary() + "."))
        .collect(joining());
  }

  private static String arguments(List<? extends ArgSpec> arguments) {
    return arguments.stream()
        .filter(argument -> !argument.hidden())
        .map(argument -> item(term(argument), text(argument.description())))
        .collect(joining());
  }

  private static String term(ArgSpec argument) {
    String label = "\\fI" + escape(text(argument.paramLabel())) + "\\fR";
    if (!(argument instanceof OptionSpec option)) {
      return label;
    }
    String names = Stream.of(option.names()).map(ManPage::bold).collect(joining(", "));
    if (option.arity().max() == 0) {
      return names;
    }
    return names + (option.arity().min() == 0 ? "[=" + label + "]" : "=" + label);
  }

  private String examples() {
    String lines =
        text(command.usageMessage().footer())
            .stripIndent()
            .lines()
            .map(ManPage::line)
            .collect(joining());
    return lines.isEmpty() ? "" : ".nf\n" + lines + ".fi\n";
  }

  private String seeAlso() {
    return command.parent() == null
        ? line("README.md and docs/, in the directory of the release.")
        : new ManPage(command.parent()).reference() + "\n";
  }

  private String reference() {
    return bold(name()) + "(1)";
  }

  private static String section(String heading, String body) {
    return body.isEmpty() ? "" : ".SH " + heading + "\n" + body;
  }

  private static String item(String term, String text) {
    return ".TP\n" + term + "\n" + line(text);
  }

  private static String bold(String text) {
    return "\\fB" + escape(text) + "\\fR";
  }

  /** Picocli's texts are format strings. */
  static String text(String... lines) {
    return String.join("\n", lines).formatted();
  }

  /** A line that began with a full stop would be a request. */
  private static String line(String text) {
    return escape(text).replaceAll("(?m)^\\.", "\\\\&.") + "\n";
  }

  /** Roff would otherwise set typographic characters, which a shell does not understand. */
  private static String escape(String text) {
    return text.codePoints().mapToObj(ManPage::glyph).collect(joining());
  }

  private static String glyph(int character) {
    return switch (character) {
      case '\\' -> "\\e";
      case '-' -> "\\-";
      case '\'' -> "\\(aq";
      case '`' -> "\\(ga";
      case '~' -> "\\(ti";
      case '^' -> "\\(ha";
      default -> character < 128 ? Character.toString(character) : "\\[u%04X]".formatted(character);
    };
  }
}
