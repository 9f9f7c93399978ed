package dev.daybook.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.cli.job.JobsCommand;
import dev.daybook.cli.print.Terminal;
import dev.daybook.cli.submit.SubmitCommand;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

class PlainArgumentsTest {
  @ParameterizedTest
  @ValueSource(strings = {"submit", "jobs"})
  void everySpellingOfAnOptionThatIsTakenSetsWhatPicocliWould(String name) {
    int taken = 0;
    for (OptionSpec option : new CommandLine(command(name)).getCommandSpec().options()) {
      for (String spelling : option.names()) {
        String joined = spelling + (spelling.startsWith("--") ? "=" : "");
        String uses = option.arity().max() == 0 ? spelling : spelling + " 1,2 " + joined + "a=b";
        taken += agreesWithPicocli(name + " " + uses + " operand") ? 1 : 0;
      }
    }
    assertThat(taken).isGreaterThan(10);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jobs",
        "jobs -a -a --json last f2Ab9",
        "--state one submit --state=two -N2 -n 8 sh -c @file --help ${HOME}",
        "submit --job-name \"jobs\" true"
      })
  void theUsualLinesArePlain(String line) {
    assertThat(agreesWithPicocli(line)).isTrue();
  }

  @Test
  void helpMistakesAndRareFormsAreLeftToPicocli() {
    for (String rest :
        List.of(
            "-h",
            "--nonesuch",
            "-",
            "--",
            "-aA",
            "--json=false",
            "-q",
            "-q -a",
            "-q=a",
            "--queue=",
            "-q a,",
            "-q \"a,b\"",
            "last -a")) {
      assertThat(agreesWithPicocli("jobs " + rest)).as(rest).isFalse();
    }
  }

  /** Returns whether the line was plain. */
  private static boolean agreesWithPicocli(String line) {
    List<String> words = List.of(line.split(" ", -1));
    String name = words.contains("submit") ? "submit" : "jobs";
    Invocation invocation = invocation();
    QuickParsedCommand command = command(name);
    if (!new PlainArguments(words).readInto(invocation, command)) {
      return false;
    }
    Invocation expectedInvocation = invocation();
    QuickParsedCommand expected = command(name);
    CommandLine picocli = new CommandLine(expectedInvocation).addSubcommand(name, expected);
    CommandRunner.configure(picocli).parseArgs(words.toArray(String[]::new));

    assertThat(command).as(line).usingRecursiveComparison().isEqualTo(expected);
    assertThat(invocation.state).as(line).isEqualTo(expectedInvocation.state);
    return true;
  }

  private static QuickParsedCommand command(String name) {
    return name.equals("submit") ? new SubmitCommand() : new JobsCommand();
  }

  private static Invocation invocation() {
    OutputStream nowhere = OutputStream.nullOutputStream();
    return new Invocation(
        new CallingProcess(
            List.of(), Map.of(), "/", 0, InputStream.nullInputStream(), ProcessLimits.NONE),
        new Terminal(nowhere, nowhere, UTF_8, () -> 80));
  }
}
