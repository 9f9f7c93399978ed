package dev.daybook.statemachine.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.ResourceSet.Share;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ResourceSetTest {
  static Stream<String> recorded() {
    return Stream.concat(
        Stream.of("inventory.json"),
        Recordings.lines("jobspecs/index.jsonl").stream()
            .filter(job -> job.has("R"))
            .map(job -> job.get("R").asText()));
  }

  @ParameterizedTest
  @MethodSource("recorded")
  void whatFluxWroteIsWrittenAlikeToTheMicrosecond(String file) {
    ObjectNode flux = Recordings.json("jobspecs/" + file);

    ObjectNode written = ResourceSet.fromJson(flux).toJson();

    for (String time : List.of("starttime", "expiration")) {
      ObjectNode execution = flux.withObjectProperty("execution");
      execution.put(time, (double) Math.round(execution.get(time).asDouble() * 1e6) / 1e6);
    }
    assertThat((Object) written).isEqualTo(flux);
  }

  @Test
  void hostsFollowRankOrderAndLikeRanksAreGrouped() {
    ResourceSet set =
        ResourceSet.fromJson(
            Json.parse(
                """
        {"version":1,"execution":{"nodelist":["b","a[1-2]"],"R_lite":[
          {"rank":"1","children":{"core":"0","gpu":"0-1"}},{"rank":"0,4","children":{"core":"0-3"}}]}}"""));

    assertThat(set.shares())
        .map(share -> share.rank() + share.host())
        .containsExactly("0b", "1a1", "4a2");
    assertThat(set.summary()).isEqualTo("rank[0,4]/core[0-3] rank1/core0,gpu[0-1]");
    assertThat(set.coreCount()).isEqualTo(9);
    assertThat(set.shares().stream().mapToInt(share -> share.gpus().size()).sum()).isEqualTo(2);
    assertThat(set.start()).isEqualTo(Timestamp.EPOCH);
    assertThat(set.expiration()).isEqualTo(Timestamp.NEVER);
  }

  @Test
  void memoryIsKeptInTheSchedulersOwnSection() {
    ResourceSet set =
        new ResourceSet(
                List.of(
                    new Share(0, "a", IdSet.of(0), IdSet.EMPTY, 1024),
                    new Share(1, "b", IdSet.of(0), IdSet.EMPTY, 0)),
                2,
                Map.of(),
                Timestamp.ofSeconds(1798198726.305198),
                Timestamp.NEVER)
            .withExpiration(Timestamp.ofSeconds(1798198786.305198));

    assertThat(set.toJson().at("/scheduling/writer").asText()).isEqualTo("daybook");
    assertThat(ResourceSet.fromJson(Json.parse(Json.bytes(set.toJson())))).isEqualTo(set);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      node[0-3] | node[0-2] | R.execution.nodelist: names 3 hosts for 4 ranks
      "0-1","ch | "0-2","ch | R.execution.R_lite[1].rank: rank 2 is listed twice
      "ssd"     | "s&d"     | R.execution.properties.s&d: expected a property name
      "version":1 | "version":2 | R.version: expected 1
      """)
  void anInconsistentSetIsRefused(String good, String bad, String message) {
    JsonNode json =
        Json.parse(Json.text(Recordings.json("jobspecs/inventory.json")).replace(good, bad));

    assertThatThrownBy(() -> ResourceSet.fromJson(json)).hasMessageStartingWith(message);
  }
}
