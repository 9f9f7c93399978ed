package dev.daybook.backend.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.sun.management.ThreadMXBean;
import dev.daybook.journal.JournalException;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.job.IllegalEventException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every parser and decoder, fuzzed in one run: an input's first byte chooses its target. A plain
 * build replays the seeds; {@code mvn test -Dfuzz=10m} searches.
 */
class InputFuzzTest {
  /** Garbage included. It allows for the largest hostlist that a few bytes may name. */
  private static final long MAX_ALLOCATED_BYTES = 512 << 20;

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final Map<String, Long> executions = new TreeMap<>();
  private static List<Target> targets;

  @BeforeAll
  static void chooseTargets(@TempDir Path scratch) throws IOException {
    String only = System.getProperty("fuzz.targets");
    targets =
        Stream.concat(Parsers.all().stream(), Decoders.all(scratch).stream())
            .filter(target -> only == null || List.of(only.split(",")).contains(target.name()))
            .toList();
  }

  static List<byte[]> seeds() {
    List<byte[]> seeds = new ArrayList<>();
    for (byte index = 0; index < targets.size(); index++) {
      for (byte[] seed : targets.get(index).seeds()) {
        seeds.add(ByteBuffer.allocate(1 + seed.length).put(index).put(seed).array());
      }
    }
    return seeds;
  }

  @Test
  void everySeedIsAcceptedSoTheSearchStartsDeepInItsTarget() throws IOException {
    for (Target target : targets) {
      for (byte[] seed : target.seeds()) {
        target.reader().read(seed);
      }
    }
  }

  @MethodSource("seeds")
  @Timeout(20)
  @FuzzTest
  void anyInputIsReadOrRefusedInOneLineAtLittleCost(byte[] input) throws IOException {
    if (input.length == 0) {
      return;
    }
    Target target = targets.get(Byte.toUnsignedInt(input[0]) % targets.size());
    byte[] bytes = Arrays.copyOfRange(input, 1, input.length);
    executions.merge(target.name(), 1L, Long::sum);
    // The first reading may also have paid for loading classes.
    if (allocatedBy(target, bytes) > MAX_ALLOCATED_BYTES) {
      assertThat(allocatedBy(target, bytes))
          .as("bytes allocated by %s", target.name())
          .isLessThan(MAX_ALLOCATED_BYTES);
    }
  }

  private static long allocatedBy(Target target, byte[] input) throws IOException {
    long before = THREADS.getCurrentThreadAllocatedBytes();
    try {
      target.reader().read(input);
    } catch (FormatException | IllegalEventException | JournalException refusal) {
      assertThat(refusal.getMessage()).as(target.name()).isNotBlank().doesNotContain("\n", "\r");
    }
    return THREADS.getCurrentThreadAllocatedBytes() - before;
  }

  @AfterAll
  static void reportExecutions() {
    if (System.getProperty("fuzz") != null) {
      System.out.println("Executions: " + executions);
    }
  }
}
