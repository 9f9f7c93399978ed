package dev.daybook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.protocol.Errno;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConventionsTest extends CommandFixture {
  @ParameterizedTest
  @CsvSource({
    "--state /none/a jobs, /none/a",
    "jobs --state=/none/a, /none/a",
    "--state /none/a queue status, /none/a",
    "queue --state /none/a status, /none/a",
    "--state jobs status, /tmp/jobs",
    "submit --state /none/a true --state /none/b, /none/a",
  })
  void stateIsAcceptedBeforeOrAfterTheSubcommand(String line, String directory) {
    Result result = daybook(line);

    assertThat(result.code()).isOne();
    assertThat(result.err())
        .startsWith("daybook: no backend at " + directory + ";")
        .hasLineCount(1);
  }

  @Test
  void slurmsWordsAreAnsweredWithOurs() {
    assertThat(daybook("squeue").err()).contains("use daybook jobs");
    assertThat(daybook("run --time=5 true").err()).contains("use -t");
    assertThat(daybook("cancel -p 1").err()).contains("see daybook cancel --help");
  }

  @Test
  void theStateDirectoryFallsBackToXdgAndThenToHome() {
    environment.remove("DAYBOOK_STATE");
    environment.put("HOME", "/none/home");
    assertThat(daybook("status").err()).contains("/none/home/.local/state/daybook;");

    environment.put("XDG_STATE_HOME", "/none/xdg");
    assertThat(daybook("status").err()).contains("/none/xdg/daybook;");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--debug=false | name a command",
        "jbos | unknown command 'jbos'",
        "jobs --colour | unknown option '--colour'; see daybook jobs --help",
        "jobs -f sleeping | 'sleeping' is not a state",
        "jobs -q batch f2 | not both",
        "eventlog | ID",
        "eventlog f0l | ID: ",
        "urgency f2 32 | 0 to 31",
        "cancel | either job ids or --all",
        "cancel --all -S inactive | not a state of an active job",
        "resource drain | TARGETS",
        "replay why | name a job id",
        "replay node /var/lib/daybook | name a host after /var/lib/daybook",
        "journal backup | name DEST",
        "serve --check | needs --config",
        "submit | name a command",
        "submit -n 0 app | --ntasks",
        "submit -N2 -n1 app | each node needs a task",
        "submit -x app | add -N",
        "submit -t soon app | --time-limit: ",
        "submit --mem lots app | --mem: ",
        "submit --cc 5-1 app | --cc: ",
        "submit --cc 0-2000000000 app | --cc: ",
        "submit --env A=$UNSET app | $UNSET is not set",
        "submit --setattr a..b=1 app | --setattr: ",
        "submit --jobspec - -n2 | do not go with --jobspec",
      })
  void badUsageIsOneLineAndExitsWithTwo(String line, String cause) {
    Result result = daybook(line);

    assertThat(result.code()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).hasLineCount(1).contains(cause);
  }

  @Test
  void aRefusalIsOneHarmlessLineUnlessDebugIsGiven() {
    backend.refuses("daybook.status", Errno.EINVAL, "no\n\033[2Jway");

    assertThat(daybook("status")).isEqualTo(new Result(1, "", "daybook: no\\n\\u001b[2Jway\n"));
    assertThat(daybook("status --debug").err()).contains("\tat dev.daybook");
  }
}
