package dev.daybook.replay.simulate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.replay.rebuild.Histories;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Policy;
import dev.daybook.scheduler.config.Toml;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.Spec;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SimulatorTest {
  private static final Path KTH = Path.of("../../shared/workloads/KTH-SP2-1996.swf");

  /** Four processors. Under EASY job 3 runs beside job 1; under FCFS it waits for job 2 to end. */
  private static final String SMALL =
      """
      ; MaxProcs: 4
      1  0   0 100 3 -1 -1  3 100 -1 1 1 1 -1 -1 -1 -1 -1
      2 10  90 100 4 -1 -1 -1 200 -1 1 2 1 -1 -1 -1 -1 -1
      3 20 180 999 1 -1 -1  1  50 -1 1 1 1 -1 -1 -1 -1 -1
      4 30   0   0 1 -1 -1  1  50 -1 1 1 1 -1 -1 -1 -1 -1
      5 40   0  10 5 -1 -1  5  50 -1 1 1 1 -1 -1 -1 -1 -1
      """;

  @TempDir Path scratch;

  @Test
  void aSmallTraceGivesTheWaitsWorkedOutByHand() throws IOException {
    Path file = Files.writeString(scratch.resolve("small.swf"), SMALL);

    JsonNode fcfs = simulate(file, Policy.FCFS);
    JsonNode easy = simulate(file, Policy.EASY);

    assertThat(fcfs.get("mean_wait").asDouble())
        .isEqualTo(90)
        .isEqualTo(fcfs.at("/actual/mean_wait").asDouble());
    assertThat(fcfs.get("mean_bounded_slowdown").asDouble())
        .isCloseTo((1 + 1.9 + 4.6) / 3, within(1e-9));
    assertThat(easy.get("mean_wait").asDouble()).isEqualTo(30);
    assertThat(easy.get("utilization").asDouble()).isEqualTo(750.0 / 800);
    assertThat(easy.get("skipped_by_reason"))
        .isEqualTo(Json.parse("{\"can never fit\":1,\"no run time\":1}"));
  }

  @Test
  void aLargeMachineGivesTheSameWaitsAndIsResizedByProcessors() throws IOException {
    String scaled =
        SMALL
            .replace("MaxProcs: 4", "MaxProcs: 400000")
            .replaceAll(
                "(?m)^(?<held>(?:\\S+ +){4}\\d)(?<asked> -1 -1 +-?\\d)",
                "${held}00000${asked}00000");
    Path file = Files.writeString(scratch.resolve("large.swf"), scaled);

    assertThat(simulate(file, Policy.FCFS).get("mean_wait").asDouble()).isEqualTo(90);
    assertThat(simulate(file, Policy.EASY).get("mean_wait").asDouble()).isEqualTo(30);
    Config larger = NodeCount.parse("+10").applyTo(Simulator.configFor(read(file), null, null));
    assertThat(larger.inventory().toResourceSet().coreCount()).isEqualTo(400_010);
  }

  @Test
  void aTraceReadsTheSameHoweverItWasSaved() throws IOException {
    Path gzipped = scratch.resolve("misnamed.swf");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(gzipped))) {
      out.write(
          ("\uFEFF"
                  + SMALL
                      .toUpperCase(Locale.ROOT)
                      .replace(" -1", "\t-1")
                      .replace("\n", " \r\n\r\n"))
              .getBytes(UTF_8));
    }

    assertThat(read(gzipped))
        .isEqualTo(read(Files.writeString(scratch.resolve("small.swf"), SMALL)));
  }

  @Test
  void aLineThatIsNotAJobIsNamed() throws IOException {
    Path file = Files.writeString(scratch.resolve("bad.swf"), SMALL + "6 50 0 ten\n");

    assertThatThrownBy(() -> read(file))
        .hasMessageContaining("line 7")
        .hasMessageContaining("6 50 0 ten");
  }

  @Test
  void aJobWithNoLimitIsGivenItsRunTime(@TempDir Path dir) throws IOException {
    Path file =
        Files.writeString(
            dir.resolve("one.swf"), "; MaxProcs: 1\n1 0 0 70 1 -1 -1 1 -1 -1 1 1 1 1 1 1 -1 -1\n");

    assertThat(read(file).arrivals())
        .singleElement()
        .extracting(arrival -> arrival.jobspec().duration())
        .isEqualTo(Duration.ofSeconds(70));
  }

  @Test
  void aUserWhomABankNamesIsRecognisedOnAHostThatDoesNotKnowThem() throws IOException {
    Cluster cluster =
        new Cluster(Cluster.nodesOf(1, 1) + "[priority.banks.physics]\nusers = { 1001 = 1 }");
    cluster.exit(cluster.submit(Spec.nodes(1).by(1001)), 0);
    Trace trace = HistoryTrace.read(Histories.of(cluster.log));
    Config named =
        Simulator.configFor(
            trace, Toml.parse("[priority.banks.physics]\nusers = { ann = 1 }"), null);

    JsonNode measures = new Simulator(trace, named, Map.of(), record -> {}).run(done -> {});

    assertThat(measures.get("jobs").asInt()).isOne();
  }

  @Test
  void anEndlessLineIsRefused() {
    assertThatThrownBy(() -> read(Path.of("/dev/zero")))
        .hasMessageStartingWith("/dev/zero: line 1 is longer than");
  }

  @Test
  void aRealYearGivesTheTextbookWaits() throws IOException {
    assumeTrue(Files.exists(KTH), "the KTH-SP2 trace is not at " + KTH);

    JsonNode fcfs = simulate(KTH, Policy.FCFS);
    assertThat(fcfs.get("jobs").asInt()).isEqualTo(28_481);
    assertThat(fcfs.get("skipped").asInt()).isEqualTo(8);
    assertThat(fcfs.get("mean_wait").asDouble()).isCloseTo(353_776.41, within(0.005));
    assertThat(fcfs.get("max_wait").asDouble()).isEqualTo(946_685);
    assertThat(simulate(KTH, Policy.EASY).get("mean_wait").asDouble())
        .isCloseTo(6_834.59, within(68.34));
  }

  private static Trace read(Path file) throws IOException {
    return Trace.read(file, warning -> {}, (seq, total) -> {});
  }

  private static JsonNode simulate(Path file, Policy policy) throws IOException {
    Trace trace = read(file);
    return new Simulator(trace, Simulator.configFor(trace, null, policy), Map.of(), record -> {})
        .run(done -> {});
  }
}
