package dev.daybook.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.daybook.cli.manual.CommandReference;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The examples in the help and in the manual are ones that the command takes. */
class ManualTest extends CommandFixture {
  /** A command's arguments, as far as a pipe, a redirection or a comment. */
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?m)(?:^[ $]*|\\$\\()(?:\\S*bin/)?daybook ((?:'[^']*'|\\$\\([^)]*\\)|[^|&;<>#)\n])+)");

  private static final Pattern LINK = Pattern.compile("\\]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");
  private static final Pattern WORD = Pattern.compile("(?:'[^']*'|\\$\\([^)]*\\)|\\S)+");

  @Test
  void everyHelpFitsATerminalAndHasExamplesThatParse() {
    assertThat(checkHelp("")).isGreaterThanOrEqualTo(50);
  }

  @Test
  void helpIsACommandToo() {
    assertThat(daybook("help")).isEqualTo(daybook("--help"));
    assertThat(daybook("help queue stop")).isEqualTo(daybook("queue stop --help"));
  }

  @Test
  void everyCommandInTheManualParses() throws IOException {
    List<String> scripts = samples("sh|bash|console");

    assertThat(scripts.stream().mapToInt(this::parseCommands).sum()).isGreaterThan(30);
  }

  @Test
  void everyConfigurationInTheManualLoads() throws IOException {
    Path file = state.resolve("sample.toml");
    List<String> samples = samples("toml");

    assertThat(samples).hasSizeGreaterThan(4);
    for (String sample : samples) {
      Files.writeString(file, sample);
      Result check = daybook("serve --check --config " + file);
      assertThat(check.err()).as(sample).isEmpty();
      assertThat(check.out()).as(sample).endsWith("ok\n");
    }
  }

  @Test
  void theCommandReferenceIsTheOneThatTheHelpMakes() throws Exception {
    Path fresh =
        Files.writeString(Path.of("target/command-reference.md"), CommandReference.markdown());
    assertThat(Path.of("../docs/command-reference.md"))
        .as("copy cli/%s to docs/", fresh)
        .hasSameTextualContentAs(fresh);
  }

  @Test
  void everyLinkLeadsToAFileAndToAHeadingInIt() throws IOException {
    List<String> links = new ArrayList<>();
    List<String> broken = new ArrayList<>();
    for (Path page : pages()) {
      for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        links.add(link.group());
        if (!Files.exists(target)
            || (link.group(2) != null && !anchorsOf(target).contains(link.group(2)))) {
          broken.add(page + ": " + link.group());
        }
      }
    }
    assertThat(links).hasSizeGreaterThan(100);
    assertThat(broken).isEmpty();
  }

  @Test
  void everyAlertHasItsAdvice() throws IOException {
    List<String> alerts =
        Json.parseYaml(Files.readAllBytes(Path.of("../examples/alerts.yml")))
            .findValuesAsText("alert");
    assertThat(Path.of("../docs/guides/alerts.md"))
        .content()
        .contains(alerts.stream().map(name -> "## " + name + "\n").toList());
  }

  private static List<String> anchorsOf(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.matches("#+ .*"))
        .map(
            line ->
                line.replaceFirst("#+ ", "")
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\w -]", "")
                    .replace(' ', '-'))
        .toList();
  }

  private static List<Path> pages() throws IOException {
    try (Stream<Path> top = Files.list(Path.of(".."));
        Stream<Path> docs = Files.walk(Path.of("../docs"))) {
      return Stream.concat(top, docs).filter(page -> page.toString().endsWith(".md")).toList();
    }
  }

  /** Returns the number of pages under a command. */
  private int checkHelp(String command) {
    Result help = daybook(command + "--help");
    assertThat(help.code()).isZero();
    assertThat(help.out().lines()).allMatch(line -> line.length() <= 80);
    assertThat(help.out()).contains("Examples:\n  daybook " + command.strip());
    String examples = help.out().substring(help.out().indexOf("Examples:\n"));
    assertThat(parseCommands(examples)).as(examples).isEqualTo(examples.lines().count() - 1);
    List<String> subcommands =
        help.out()
            .lines()
            .dropWhile(line -> !line.equals("Commands:"))
            .takeWhile(line -> !line.isEmpty())
            .filter(line -> line.matches(" {2}\\w.*"))
            .map(line -> line.strip().split(" ", 2)[0])
            .toList();
    return 1 + subcommands.stream().mapToInt(name -> checkHelp(command + name + " ")).sum();
  }

  /** Returns how many the script has. */
  private int parseCommands(String script) {
    List<String> lines = COMMAND.matcher(script).results().map(match -> match.group(1)).toList();
    for (String line : lines) {
      List<String> words =
          WORD.matcher(line).results().map(word -> asTheShellGives(word.group())).toList();
      assertThatCode(() -> parse(words)).as(line).doesNotThrowAnyException();
    }
    return lines.size();
  }

  private static String asTheShellGives(String word) {
    return word.replaceAll("['\"]", "").replaceFirst("^\\$\\w+$", "1");
  }

  /** The code blocks of some languages, from every page. */
  private static List<String> samples(String languages) throws IOException {
    Pattern block = Pattern.compile("(?s)```(?:" + languages + ")\n(.*?)```");
    List<String> samples = new ArrayList<>();
    for (Path page : pages()) {
      block.matcher(Files.readString(page)).results().forEach(match -> samples.add(match.group(1)));
    }
    return samples;
  }
}
