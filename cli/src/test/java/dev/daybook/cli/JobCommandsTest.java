package dev.daybook.cli;

import static dev.daybook.cli.ScriptedBackend.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.protocol.Errno;
import dev.daybook.statemachine.format.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobCommandsTest extends CommandFixture {
  private static final String HELD = "{'id':1,'name':'solve','state':8,'urgency':0,'ntasks':4}";
  private static final String FAILED =
      "{'id':2,'name':'plot','state':64,'result':2,'ntasks':1,'nnodes':1,'nodelist':'node3',"
          + "'t_run':100.0,'t_cleanup':287.0,'waitstatus':256}";

  private void list(String... jobs) {
    var batch = json("{'jobs':[" + String.join(",", jobs) + "]}");
    backend.on("job-list.list", r -> List.of(r.response(batch), r.error(Errno.ENODATA, null)));
  }

  @Test
  void jobsIsATableOfTheColumnsThatHaveSomethingToSay() {
    list(HELD, FAILED);

    assertThat(daybook("jobs -a").out())
        .isEqualTo(
            """
            JOBID  NAME   STATE   TASKS  NODES   TIME  INFO
            ƒ2     solve  SCHED       4                held
            ƒ3     plot   FAILED      1      1  3m07s  node3 exit 1
            """);
  }

  @Test
  void aLongHostileNameFitsTheTerminalAndCannotControlIt() {
    list(HELD.replace("solve", "\\u001b[2J\\n" + "計".repeat(50)));
    columns = 50;

    assertThat(daybook("jobs").out().lines().toList().get(1))
        .isEqualTo("ƒ2     \\u001b[2J\\n計計計計...   SCHED      4  held");
  }

  @Test
  void jsonNamesStatesAndResultsAndHasNoLimit() {
    list("{'id':9007199254740993,'state':64,'result':4,'R':{'version':1}}");

    assertThat(daybook("jobs --json").out())
        .startsWith("{\"id\":9007199254740993,\"jobid\":\"ƒ")
        .endsWith("\"state\":\"INACTIVE\",\"result\":\"CANCELED\",\"R\":{\"version\":1}}\n");
    assertThat(backend.received("job-list.list").get(0).get("max_entries").asInt()).isZero();
  }

  @Test
  void aCountSaysSoOnlyWhenItCutsTheList() {
    list(HELD, FAILED);

    assertThat(daybook("jobs -c 2").err()).isEmpty();
    assertThat(daybook("jobs -c 1").out()).hasLineCount(2);
    assertThat(daybook("jobs -c 1").err()).contains("only the first 1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "jobs | [{'userid':[1000]},{'states':[62]}]",
        "jobs -aA | [{'states':[126]}]",
        "jobs -u root,7 | [{'userid':[0,7]},{'states':[62]}]",
        "jobs -u all -f Pending,failed | [{'or':[{'states':[14]},{'results':[2]}]}]",
        "jobs -A -q a,b --name x,y | [{'states':[62]},{'queue':['a','b']},{'name':['x,y']}]",
      })
  void filtersBecomeAConstraint(String line, String terms) {
    list();

    daybook(line);

    assertThat(backend.received("job-list.list").get(0).at("/constraint/and"))
        .isEqualTo(json(terms));
  }

  @Test
  void anUnknownIdDoesNotHideTheOthers() {
    backend.on(
        "job-list.list-id",
        r ->
            List.of(
                r.json().get("id").asInt() == 1
                    ? r.response(json("{'job':" + HELD + "}"))
                    : r.error(Errno.ENOENT, null)));

    Result result = daybook("jobs f9 f2");

    assertThat(result.code()).isEqualTo(1);
    assertThat(result.out()).contains("solve");
    assertThat(result.err()).contains("ƒ9: no such job");
  }

  @Test
  void anEventlogIsRfc18OrOneReadableLineAnEvent() {
    String log = "{\"timestamp\":1798198912.25,\"name\":\"memo\",\"context\":{\"a\":\"b c\"}}\n";
    backend.on("job-info.lookup", r -> List.of(r.response(Json.object().put("eventlog", log))));

    assertThat(daybook("eventlog --json f2").out()).isEqualTo(log);
    assertThat(daybook("eventlog f2").out()).matches("2026-12-2.T..:..:52.250 memo a=\"b c\"\n");
  }

  @Test
  void cancelRaisesOnEachJobOrOnAllOfTheCallers() {
    backend.answers("job-manager.raise", "{}");
    backend.answers("job-manager.raiseall", "{'count':2,'errors':0}");

    assertThat(daybook("cancel -m oops f2")).isEqualTo(new Result(0, "", ""));
    assertThat(daybook("cancel --all")).isEqualTo(new Result(0, "", "daybook: canceled 2 jobs\n"));

    assertThat(backend.received("job-manager.raise"))
        .containsExactly(json("{'id':1,'type':'cancel','severity':0,'note':'oops'}"));
    assertThat(backend.received("job-manager.raiseall"))
        .containsExactly(
            json("{'dry_run':false,'userid':1000,'states':62,'severity':0,'type':'cancel'}"));
  }

  @Test
  void lastIsTheCallersNewestJobIfThereIsOne() {
    backend.answers("job-manager.history.get", "{'jobs':[]}");
    assertThat(daybook("urgency last hold").err()).contains("there is no last job");

    backend.answers("job-manager.history.get", "{'jobs':[42]}");
    backend.answers("job-manager.urgency", "{'old_urgency':16}");
    assertThat(daybook("urgency last expedite").code()).isZero();
    assertThat(backend.received("job-manager.urgency"))
        .containsExactly(json("{'id':42,'urgency':31}"));
  }
}
