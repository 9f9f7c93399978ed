package dev.daybook.cli;

import static dev.daybook.cli.ScriptedBackend.events;
import static dev.daybook.cli.ScriptedBackend.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.protocol.Errno;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PreemptionCommandsTest extends CommandFixture {
  private static final String REQUEUE = "{'name':'requeue','context':{'from':1,'to':2}}";
  private static final String START = "{'name':'start'}";
  private static final String CLEAN = "{'name':'clean'}";

  @Test
  void suspendNamesTheJobThatDidNotStopAndGoesOn() {
    backend.on(
        "daybook.suspend",
        request ->
            List.of(
                request.json().get("id").asInt() == 1
                    ? request.error(Errno.EINVAL, "job is not running")
                    : request.response(null)));

    assertThat(daybook("suspend 1 2"))
        .isEqualTo(new Result(1, "", "daybook: ƒ2: job is not running\n"));
    assertThat(backend.received("daybook.suspend")).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"wait 1, ''", "run app, 12"})
  void aRequeuedJobIsFollowedToItsReplacement(String line, String output) {
    backend.answers("job-ingest.submit", "{'id':1}");
    backend.on(
        "job-info.eventlog-watch",
        watch -> {
          int id = watch.json().get("id").asInt();
          if (watch.json().get("path").asText().equals("guest.output")) {
            return events(watch, false, "{'name':'data','context':{'data':'" + id + "'}}");
          }
          return id == 1
              ? events(watch, false, START, REQUEUE, finish(143), CLEAN)
              : events(watch, false, REQUEUE, START, finish(3), CLEAN);
        });

    assertThat(daybook(line))
        .isEqualTo(new Result(3, output, "daybook: ƒ2: following its replacement, ƒ3\n"));
  }

  @Test
  void whenRunCancelsAJobItCancelsItsReplacementToo() {
    backend.on(
        "job-ingest.submit",
        request ->
            List.of(
                backend.received("job-ingest.submit").size() == 1
                    ? request.response(json("{'id':1}"))
                    : request.error(Errno.EINVAL, "queue is full")));
    backend.answers("job-manager.raise", "{}");
    backend.answers("job-info.lookup", "{'eventlog':'" + REQUEUE.replace("'", "\\'") + "'}");

    assertThat(daybook("run --cc 1-2 app").code()).isEqualTo(1);
    assertThat(backend.received("job-manager.raise"))
        .map(request -> request.get("id").asInt())
        .containsExactly(1, 2);
  }

  @Test
  void jobsShowsWhyTheHookRefused() {
    backend.answers(
        "job-list.list-id",
        "{'job':{'id':1,'state':8,'annotations':{'sched':{'reason_pending':'over budget'}}}}");

    assertThat(daybook("jobs 1").out()).contains("SCHED  refused: over budget");
  }

  @ParameterizedTest
  @CsvSource({
    "urgency, 16, which is its urgency",
    "command, 16, from the site's priority plugin",
    "multifactor, 16, when it left the queue",
    "command, 31, because it is expedited"
  })
  void aPriorityWithoutFactorsHasAPlainAnswer(String type, int urgency, String source) {
    backend.answers(
        "daybook.priority", "{'type':'%s','urgency':%d,'priority':16}".formatted(type, urgency));

    assertThat(daybook("priority 1").out()).isEqualTo("ƒ2: priority 16, " + source + "\n");
  }

  @Test
  void sharesAreShownAsATree() {
    String figures =
        "'shares':4,'share':0.4,'core_seconds':5400,'usage':0.2,'effective_usage':0.4,'factor':0.5";
    backend.answers(
        "daybook.shares",
        "{'type':'multifactor','standings':[{'bank':'a','depth':0,%s},{'bank':'b','depth':1,%s}]}"
            .formatted(figures, figures));

    assertThat(daybook("shares").out())
        .isEqualTo(
            """
            BANK  SHARES     SHARE  CORE-HOURS     USAGE  EFFECTIVE    FACTOR
            a          4  0.400000         1.5  0.200000   0.400000  0.500000
              b        4  0.400000         1.5  0.200000   0.400000  0.500000
            """);
  }

  private static String finish(int code) {
    return "{'name':'finish','context':{'status':" + (code << 8) + "}}";
  }
}
