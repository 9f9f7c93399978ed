package dev.daybook.cli;

import static dev.daybook.cli.ScriptedBackend.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.command.WallClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchedulingCommandsTest extends CommandFixture {
  @ParameterizedTest
  @CsvSource({
    "-t 5, 300",
    "duration=5, 5",
    "-t -10m, 3000",
    "duration=+1h, 7200",
    "-t inf, 0",
    "-t +0:30:00, 5400"
  })
  void aNewLimitIsSentInSeconds(String words, double seconds) {
    backend.answers("job-list.list-id", "{'job':{'duration':3600}}");
    backend.answers("job-manager.update", "{}");

    assertThat(daybook("update 7 " + words).code()).isZero();
    assertThat(backend.received("job-manager.update"))
        .map(request -> request.at("/updates/attributes.system.duration").asDouble(-1))
        .containsExactly(seconds);
  }

  @ParameterizedTest
  @CsvSource({
    "update 7, 2, nothing to change",
    "update 7 name=x, 2, duration=DURATION or queue=NAME",
    "update 7 -q a queue=b, 2, only once",
    "update 7 -t soon, 2, duration: expected",
    "update 7 -t -1h, 1, limit of only 1h",
    "reservation add a 0, 2, either --end",
    "reservation add a 0 --end +1h --duration 1h, 2, either --end",
    "reservation add a 0 --duration inf, 2, resource drain",
    "reservation add a 0 --start +2h --end +1h, 2, before its start",
    "reservation add a 0 --duration 1h --user no-such-user, 2, no user"
  })
  void aMistakeIsNamedAndChangesNothing(String line, int code, String message) {
    backend.answers("job-list.list-id", "{'job':{'duration':3600}}");

    Result result = daybook(line);

    assertThat(result.code()).isEqualTo(code);
    assertThat(result.err()).contains(message).hasLineCount(1);
  }

  @Test
  void aWindowOverMidnightIsTheNextSuchNight() {
    backend.answers("daybook.reservation-add", "{'name':'a'}");

    assertThat(daybook("reservation add a 0 --start 22:00Z --end 02:00Z").code()).isZero();

    JsonNode window = backend.received("daybook.reservation-add").get(0);
    assertThat(window.path("end").asDouble() - window.path("start").asDouble()).isEqualTo(4 * 3600);
    assertThat(window.path("start").asDouble() - WallClock.now().seconds())
        .isBetween(-3600.0, 86_400.0);
  }

  @Test
  void aReservationNeedsNoName() {
    backend.answers("daybook.reservation-add", "{'name':'maintenance-1','jobs':[]}");

    assertThat(daybook("reservation add 0-3 --start 9000000000 --duration 1m -u 5,6"))
        .isEqualTo(new Result(0, "maintenance-1\n", ""));
    assertThat(backend.received("daybook.reservation-add"))
        .containsExactly(
            json(
                "{'targets':'0-3','start':9000000000.0,'end':9000000060.0,'reason':'','users':[5,6]}"));
  }
}
