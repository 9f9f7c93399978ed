package dev.daybook.cli.manual;

import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Every command's help, as a page of the manual. */
public final class CommandReference {
  private CommandReference() {}

  public static String markdown() throws ReflectiveOperationException {
    CommandLine daybook = Manual.wholeCommand();
    return """
        # Command reference

        This page is generated from the same source as `daybook COMMAND --help` and the man pages.
        [Conventions and output](commands.md) has the rules that all commands share, and their JSON.

        """
        + options(daybook.getCommandSpec(), option -> true)
        + subcommands(daybook.getCommandSpec());
  }

  private static String subcommands(CommandSpec parent) {
    return parent.subcommands().values().stream()
        .map(CommandLine::getCommandSpec)
        .map(command -> section(command) + subcommands(command))
        .collect(Collectors.joining());
  }

  private static String section(CommandSpec command) {
    String examples = ManPage.text(command.usageMessage().footer()).stripIndent();
    return "\n## %s\n\n%s\n\n```text\n%s\n```\n\n%s"
            .formatted(
                command.qualifiedName().substring("daybook ".length()),
                prose(command.usageMessage().description()),
                examples,
                options(command, option -> !option.inherited()))
            .stripTrailing()
        + "\n";
  }

  private static String options(CommandSpec command, Predicate<ArgSpec> shown) {
    String rows =
        Stream.<ArgSpec>concat(command.positionalParameters().stream(), command.options().stream())
            .filter(argument -> !argument.hidden() && shown.test(argument))
            .map(
                argument ->
                    "| `%s` | %s |\n"
                        .formatted(
                            term(argument).replace("|", "\\|"), prose(argument.description())))
            .collect(Collectors.joining());
    return rows.isEmpty() ? "" : "| Argument | Meaning |\n|---|---|\n" + rows;
  }

  private static String term(ArgSpec argument) {
    if (!(argument instanceof OptionSpec option)) {
      return ManPage.text(argument.paramLabel());
    }
    return String.join(", ", option.names())
        + (option.arity().max() == 0 ? "" : " " + ManPage.text(option.paramLabel()));
  }

  private static String prose(String[] lines) {
    return ManPage.text(lines).replaceAll("\\s+", " ").replaceAll("[|*_<$\\[\\\\]", "\\\\$0");
  }
}
