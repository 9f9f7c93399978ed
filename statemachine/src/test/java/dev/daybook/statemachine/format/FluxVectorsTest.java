package dev.daybook.statemachine.format;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Daybook answers as Flux does, but refuses the inputs that are listed here with a reason. */
class FluxVectorsTest {

  @TestFactory
  Stream<DynamicTest> idsetsAreRead() {
    return agree(
        "idset-decode",
        Map.of(
            "1,,2", "an id is missing",
            ",1", "an id is missing",
            "1,", "an id is missing",
            "4294967296", "Flux wraps it round to 0"),
        input -> IdSet.parse(input.asText()),
        (ids, flux) -> {
          assertThat(ids.size()).isEqualTo(flux.get("count").asInt());
          assertThat(ids).hasToString(flux.get("canonical").asText());
          if (flux.has("ids")) {
            assertThat(ids.stream().toArray()).isEqualTo(ints(flux.get("ids")));
          }
        });
  }

  @TestFactory
  Stream<DynamicTest> idsetsAreWritten() {
    return agree(
        "idset-encode",
        Map.of(),
        input -> IdSet.of(ints(input)),
        (ids, flux) -> {
          assertThat(ids).hasToString(flux.get("range").asText());
          assertThat(ids.toBracketed()).isEqualTo(flux.get("range_brackets").asText());
        });
  }

  @TestFactory
  Stream<DynamicTest> hostlistsExpand() {
    return agree(
        "hostlist-expand",
        Map.of(
            "r[1-2]n[1-2]", "Flux leaves the second brackets in the names",
            "node[1-]", "the range has no end",
            "a,,b", "a name is missing",
            "a,", "a name is missing",
            "node[1, 2]", "Flux takes the space for padding and gives node02"),
        input -> Hostlist.expand(input.asText()),
        (hosts, flux) -> {
          assertThat(hosts).hasSize(flux.get("count").asInt());
          assertThat(Hostlist.compress(hosts)).isEqualTo(flux.get("canonical").asText());
          if (flux.has("hosts")) {
            assertThat(hosts).isEqualTo(texts(flux.get("hosts")));
          }
        });
  }

  @TestFactory
  Stream<DynamicTest> hostlistsCompress() {
    return agree(
        "hostlist-compress",
        Map.of(),
        input -> Hostlist.compress(texts(input)),
        (hostlist, flux) -> {
          assertThat(hostlist).isEqualTo(flux.get("output").asText());
          assertThat(Hostlist.expand(hostlist)).isEqualTo(texts(flux.get("input")));
        });
  }

  @TestFactory
  Stream<DynamicTest> durationsAreReadAndWritten() {
    return agree(
        "fsd",
        Map.ofEntries(
            entry("", "there is no number"),
            entry("s", "there is no number"),
            entry("ms", "there is no number"),
            entry("-0", "a duration has no minus sign"),
            entry("0x10", "C's strtod reads hex"),
            entry("0x1d", "C's strtod reads hex, and the unit as a digit"),
            entry("1e400", "it overflows to no limit"),
            entry(" 5s", "C's strtod skips a space, though one after the unit is refused")),
        input -> Fsd.parseSeconds(input.asText()),
        (seconds, flux) -> {
          assertThat(seconds)
              .isEqualTo(
                  flux.get("seconds").isNumber()
                      ? flux.get("seconds").asDouble()
                      : Double.POSITIVE_INFINITY);
          assertThat(Fsd.format(seconds)).isEqualTo(flux.get("formatted").asText());
        });
  }

  @TestFactory
  Stream<DynamicTest> jobIdsAreRead() {
    return agree(
        "jobid-parse",
        Map.of(
            "+1", "C's strtoull reads a sign",
            "ƒjpXCZedGfVR", "Flux wraps it round to 0",
            "ƒzzzzzzzzzzzz", "Flux wraps it round to another job's id"),
        input -> JobId.parse(input.asText()),
        (id, flux) -> assertThat(id.decimal()).isEqualTo(flux.get("dec").asText()));
  }

  @TestFactory
  Stream<DynamicTest> jobIdsAreWrittenAndReadBack() {
    return agree(
        "jobid-encode",
        Map.of(),
        input -> new JobId(Long.parseUnsignedLong(input.asText())),
        (id, flux) -> {
          assertThat(id).hasToString(flux.get("f58").asText());
          assertThat(id.f58Plain()).isEqualTo(flux.get("f58plain").asText());
          assertThat(id.dothex()).isEqualTo(flux.get("dothex").asText());
          assertThat(texts(flux)).map(JobId::parse).containsOnly(id);
        });
  }

  @TestFactory
  Stream<DynamicTest> queriesBecomeConstraints() {
    return agree(
        "constraint-query",
        Map.of(
            "foo:bar", "no constraint has this operator, so Flux refuses it later",
            ":a", "the operator is missing"),
        input -> ConstraintQuery.parse(input.asText()),
        (constraint, flux) ->
            assertThat(Json.text(constraint)).isEqualTo(Json.text(flux.get("output"))));
  }

  @TestFactory
  Stream<DynamicTest> constraintsSelectRanks() {
    Inventory inventory =
        new Inventory(ResourceSet.fromJson(Recordings.json("vectors/constraint-inventory.json")));
    return agree(
        "constraint-match",
        Map.of(),
        Constraint::fromJson,
        (constraint, flux) -> {
          assertThat(constraint.select(inventory)).hasToString(flux.get("ranks").asText());
          assertThat(Constraint.fromJson(constraint.toJson())).isEqualTo(constraint);
        });
  }

  private record Inventory(ResourceSet resources) implements Constraint.Nodes {
    @Override
    public IdSet all() {
      return resources.ranks();
    }

    @Override
    public IdSet withProperty(String name) {
      return resources.properties().getOrDefault(name, IdSet.EMPTY);
    }

    @Override
    public IdSet named(List<String> hosts) {
      return IdSet.of(
          resources.shares().stream()
              .filter(share -> hosts.contains(share.host()))
              .mapToInt(ResourceSet.Share::rank)
              .toArray());
    }
  }

  private static <T> Stream<DynamicTest> agree(
      String file,
      Map<String, String> accidents,
      Function<JsonNode, T> daybook,
      BiConsumer<T, JsonNode> check) {
    List<JsonNode> cases = Recordings.lines("vectors/" + file + ".jsonl");
    assertThat(cases)
        .filteredOn(flux -> !flux.has("error"))
        .map(flux -> flux.get("input").asText())
        .isNotEmpty()
        .containsAll(accidents.keySet());
    return cases.stream()
        .map(
            flux -> {
              JsonNode input = flux.get("input");
              String accident = accidents.get(input.asText());
              return dynamicTest(
                  Json.text(input),
                  () -> {
                    if (accident != null || flux.has("error")) {
                      assertThatThrownBy(
                              () -> daybook.apply(input),
                              "%s: %s",
                              input,
                              accident == null ? flux.get("error") : accident)
                          .isInstanceOf(FormatException.class);
                    } else {
                      check.accept(daybook.apply(input), flux);
                    }
                  });
            });
  }

  private static int[] ints(JsonNode list) {
    return list.valueStream().mapToInt(JsonNode::asInt).toArray();
  }

  private static List<String> texts(JsonNode list) {
    return list.valueStream().map(JsonNode::asText).toList();
  }
}
