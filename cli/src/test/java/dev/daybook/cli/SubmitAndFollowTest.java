package dev.daybook.cli;

import static dev.daybook.cli.ScriptedBackend.events;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.Json;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubmitAndFollowTest extends CommandFixture {
  private static final String SUBMIT = "job-ingest.submit";
  private static final String WATCH = "job-info.eventlog-watch";
  private static final String START = "{'name':'start'}";
  private static final String CLEAN = "{'name':'clean'}";
  private static final String TIMEOUT =
      "{'name':'exception','context':{'type':'timeout','severity':0,'note':'too slow'}}";

  private static String finish(int status) {
    return "{'name':'finish','context':{'status':" + status + "}}";
  }

  private static String data(String stream, String text) {
    return "{'name':'data','context':{'stream':'%s','rank':'0','data':'%s'}}"
        .formatted(stream, text);
  }

  private static boolean isForOutput(Message watch) {
    return watch.json().get("path").asText().equals("guest.output");
  }

  /** Gives ids from 1, which is ƒ2, and then does something else. */
  private void accept(int jobs, Function<Message, Message> afterwards) {
    var last = new AtomicInteger();
    backend.on(
        SUBMIT,
        request ->
            List.of(
                last.incrementAndGet() <= jobs
                    ? request.response(Json.object().put("id", last.get()))
                    : afterwards.apply(request)));
  }

  @Test
  void submitSendsTheCallersJobAndPrintsItsIdAsTheLocaleAllows() {
    backend.answers(SUBMIT, "{'id':1}");

    assertThat(daybook("submit --urgency hold app")).isEqualTo(new Result(0, "ƒ2\n", ""));
    JsonNode request = backend.received(SUBMIT).get(0);
    assertThat(request.get("urgency").asInt()).isZero();
    assertThat(JobspecEnvelope.open(request.get("J").asText()).userid()).isEqualTo(1000);

    charset = US_ASCII;
    assertThat(daybook("submit app").out()).isEqualTo("f2\n");
    assertThat(daybook("submit --json app").out()).isEqualTo("{\"id\":1,\"jobid\":\"ƒ2\"}\n");
  }

  @Test
  void lastStandsForTheWholeArrayThatItIsOf() {
    backend.answers("job-manager.history.get", "{'jobs':[57]}");
    backend.answers("job-list.list-id", "{'job':{'array_id':'abc'}}");

    assertThat(daybook("submit --dry-run --dependency afterok:last app").out())
        .contains("\"value\":\"array:abc\"");
  }

  @ParameterizedTest
  @CsvSource({
    "--output same.out, 2",
    "--output a{cc} --error same.err, 2",
    "--output a{cc}, 0",
    "--output a{{id}}, 0",
    "--output /dev/null, 0",
    "--output a --cwd d{cc}, 0",
    "--output a -S shell.options.output.mode=append, 0"
  })
  void anArrayWhoseJobsWouldEraseEachOthersOutputIsRefused(String options, int code) {
    Result result = daybook("submit --dry-run --cc 1-4 " + options + " app");

    assertThat(result.code()).isEqualTo(code);
    assertThat(result.err().contains("{cc}")).isEqualTo(code != 0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "-t 1:00:00 | \"duration\":3600",
        "-t 1-12:30 | \"duration\":131400",
        "-t 2-00:00:05 | \"duration\":172805",
        "--job-name=-n | \"name\":\"-n\"",
        "--job-name=--help | \"name\":\"--help\""
      })
  void whatPeopleTypeIsTaken(String options, String json) {
    assertThat(daybook("submit --dry-run " + options + " app").out()).contains(json);
  }

  @Test
  void aLimitThatCouldBeHoursOrMinutesIsRefusedAsTyped() {
    assertThat(daybook("submit --dry-run -t 1:30 app").err())
        .contains("\"1:30\" could be hours or minutes");
  }

  @Test
  void aWholeArrayDependsOnTheJobThatWasLastBeforeIt() {
    backend.answers("job-list.list-id", "{'job':{}}");
    backend.answers("job-manager.history.get", "{'jobs':[57]}");
    backend.answers(SUBMIT, "{'id':58}");

    assertThat(daybook("submit --cc 1-300 --dependency afterok:last app").out()).hasLineCount(300);

    assertThat(backend.received("job-manager.history.get")).hasSize(1);
    byte[] jobspec =
        JobspecEnvelope.open(backend.received(SUBMIT).get(299).get("J").asText()).jobspec();
    assertThat(Json.parse(jobspec).at("/attributes/system/dependencies/0/value").asText())
        .isEqualTo("fz");
  }

  @Test
  void aRefusalStopsAnArrayAndSaysHowFarItGot() {
    accept(2, request -> request.error(Errno.EINVAL, "queue is full"));

    assertThat(daybook("submit --cc 1-9999 app"))
        .isEqualTo(
            new Result(1, "ƒ2\nƒ3\n", "daybook: --cc 3: queue is full (2 of 9999 acknowledged)\n"));
    assertThat(backend.received(SUBMIT)).hasSizeLessThan(300);
  }

  @Test
  void everyAcknowledgedIdIsPrintedThoughTheBackendCrashes() {
    accept(2, request -> ScriptedBackend.CRASH);

    Result result = daybook("submit --cc 1-9999 app");

    assertThat(result.code()).isEqualTo(1);
    assertThat(result.out()).isEqualTo("ƒ2\nƒ3\n");
    assertThat(result.err()).contains("lost the backend (2 of 9999 acknowledged)");
  }

  @Test
  void runGoesOnAfterARestartWithoutRepeatingOutputThatIsNowCutDifferently() {
    backend.answers(SUBMIT, "{'id':1}");
    var outputWatches = new AtomicInteger();
    backend.on(
        WATCH,
        watch -> {
          if (!isForOutput(watch)) {
            return outputWatches.get() == 0
                ? events(watch, false, START).subList(0, 1)
                : events(watch, false, START, finish(3 << 8), CLEAN);
          }
          return outputWatches.incrementAndGet() == 1
              ? events(watch, true, data("stdout", "one "), data("stdout", "two "))
              : events(watch, false, data("stdout", "one two three"), data("stderr", "oops"));
        });

    assertThat(daybook("run app"))
        .isEqualTo(
            new Result(
                3,
                "one two three",
                "daybook: lost the backend; waiting 120s for it to return\noops"));
  }

  @Test
  void runShowsTheOutputOfAJobThatEndedWhileItsWatchWasBeingSetUp() {
    backend.answers(SUBMIT, "{'id':1}");
    backend.on(
        WATCH,
        watch -> {
          if (!isForOutput(watch)) {
            return events(watch, false, START, finish(0), CLEAN);
          }
          boolean waitsForCreation = watch.json().get("flags").asInt() == 1;
          return waitsForCreation ? List.of() : events(watch, false, data("stdout", "brief"));
        });

    assertThat(daybook("run app")).isEqualTo(new Result(0, "brief", ""));
  }

  @Test
  void runIsContentWithAJobThatHasNoOutput() {
    backend.answers(SUBMIT, "{'id':1}");
    backend.on(
        WATCH,
        watch ->
            isForOutput(watch)
                ? List.of(watch.error(Errno.ENOENT, null))
                : events(watch, false, START, finish(0), CLEAN));

    assertThat(daybook("run --simulate 1s")).isEqualTo(new Result(0, "", ""));
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "15, 143", "36608, 143", "512, 2"})
  void aJobEndedByAnExceptionNeverExitsWithZero(int status, int code) {
    backend.on(WATCH, watch -> events(watch, false, START, TIMEOUT, finish(status), CLEAN));

    assertThat(daybook("wait f2"))
        .isEqualTo(new Result(code, "", "daybook: ƒ2: timeout exception: too slow\n"));
  }

  @Test
  void waitSaysEverythingOnceThoughTheBackendKeepsCrashing() {
    var watches = new AtomicInteger();
    backend.on(
        WATCH,
        watch ->
            watches.incrementAndGet() <= 3
                ? events(watch, true, TIMEOUT)
                : events(watch, false, TIMEOUT, CLEAN));

    Result result = daybook("wait f2");

    assertThat(result.code()).isEqualTo(1);
    assertThat(result.err()).hasLineCount(2).containsOnlyOnce("too slow");
  }

  @Test
  void waitExitsWithTheHighestCodeAndNamesAnUnknownJob() {
    backend.on(
        WATCH,
        watch -> {
          int id = watch.json().get("id").asInt();
          return id == 1
              ? List.of(watch.error(Errno.ENOENT, null))
              : events(watch, false, finish(id << 8), CLEAN);
        });

    assertThat(daybook("wait 5 0x7 f2"))
        .isEqualTo(new Result(7, "", "daybook: ƒ2: no such job; see daybook jobs -a\n"));
  }

  @Test
  void logsSaysOfEachUnknownJobThatItMayHaveBeenPurged() {
    backend.on("job-list.list-id", ask -> List.of(ask.error(Errno.ENOENT, Errno.ENOENT_TEXT)));

    assertThat(daybook("logs f2 f3").err().lines())
        .hasSize(2)
        .allMatch(line -> line.contains("no such job; if it was purged"));
  }
}
