package dev.daybook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The configuration as an administrator meets it: in the manual, and through {@code --check}. */
class ConfigurationTest extends CommandFixture {
  @Test
  void aCheckSaysWhatTheFileMakesAndTouchesNoState() throws IOException {
    Result check =
        check(
            """
            [tbon]
            [queues.batch]
            [[resource.config]]
            hosts = "node[0-3]"
            cores = "0-7"
            """);

    assertThat(check.out().lines())
        .containsExactly(
            "nodes:   node[0-3] (cores: 32, GPUs: 0)",
            "queues:  batch",
            "ignored: tbon",
            "result:  ok");
    assertThat(state.resolve("journal")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "resource.config = [{hosts = 'a', cores = 48}] | cores: expected ids in quotes, such as",
        "resource.config = [{hosts = 'a', memory = 256}] | with its unit",
        "priority.period = '1e-9s' | priority.period: expected a finite duration of at least 10ms",
        "[resource.config] | two brackets: [[resource.config]]"
      })
  void aUsualSlipIsToldHowToWriteIt(String toml, String advice) throws IOException {
    Result check = check(toml);

    assertThat(check.code()).isOne();
    assertThat(check.err()).hasLineCount(1).contains(advice);
  }

  @Test
  void theManualHasEveryKeyAndNoOther() throws IOException {
    List<String> accepted = keysOf("");

    assertThat(accepted).contains("resource.config[].cores", "priority.banks.NAME.shares");
    assertThat(documentedKeys()).hasSameElementsAs(accepted);
  }

  /** A table names its keys when it refuses another. Empty if the path is not that of a table. */
  private List<String> keysOf(String table) throws IOException {
    String prefix = table.isEmpty() ? "" : table + ".";
    String heading = table.endsWith("[]") ? "[[" + table.replace("[]", "]]") + "\n" : prefix;
    Matcher offer =
        Pattern.compile(
                Pattern.quote(": " + prefix.replace("[]", "[0]"))
                    + "zzz: unknown key.*; expected one of (.*)")
            .matcher(check(heading + "zzz = 1").err());
    List<String> keys = new ArrayList<>();
    if (offer.find()) {
      for (String key : offer.group(1).split(", ", -1)) {
        keys.addAll(keysAt(prefix + key));
      }
    }
    return keys;
  }

  private List<String> keysAt(String path) throws IOException {
    // These are documented as having the keys of the global policy, or of its limits for each user.
    if (!path.matches("queues.NAME.policy|priority.banks.*limits")) {
      for (String form : List.of("", "[]", ".NAME")) {
        List<String> keys = keysOf(path + form);
        if (!keys.isEmpty()) {
          return keys;
        }
      }
    }
    return List.of(path);
  }

  /** The first cell of each row, where {@code .gpus} is a sibling of the key before it. */
  private static List<String> documentedKeys() throws IOException {
    List<String> keys = new ArrayList<>();
    String manual = Files.readString(Path.of("../docs/configuration.md"));
    // The tables from there on are of plugins and of defaults.
    for (String row : manual.substring(0, manual.indexOf("## Flux's plugins")).lines().toList()) {
      String cell = row.startsWith("| `") ? row.substring(0, row.indexOf('|', 1)) : "";
      for (MatchResult name : Pattern.compile("`(.*?)`").matcher(cell).results().toList()) {
        String key = name.group(1);
        keys.add(
            key.startsWith(".") ? keys.get(keys.size() - 1).replaceFirst("\\.[^.]*$", key) : key);
      }
    }
    return keys;
  }

  private Result check(String toml) throws IOException {
    Path file = Files.writeString(state.resolve("cluster.toml"), toml);
    return daybook("serve --check --config " + file);
  }
}
