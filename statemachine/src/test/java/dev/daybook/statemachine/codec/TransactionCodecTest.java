package dev.daybook.statemachine.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.Samples;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TransactionCodecTest {
  private static final List<Entry> EVERY_TYPE =
      Stream.<Entry>concat(
              Arrays.stream(JobEventType.values())
                  .map(type -> ofJob(-type.code(), Samples.of(type))),
              Arrays.stream(ClusterEventType.values())
                  .map(type -> new Entry.OfCluster(Samples.of(type))))
          .toList();

  private final TransactionWriter writer = new TransactionWriter();

  @Test
  void everyTypeComesBackAsItWasWritten() {
    assertThat(read(write(EVERY_TYPE))).isEqualTo(new Transaction(Samples.TIME, EVERY_TYPE));
    for (Entry entry : EVERY_TYPE) {
      assertThat(read(write(List.of(entry))).entries()).containsExactly(entry);
    }
  }

  /** A new type adds a line to the file. No line in it may ever change. */
  @Test
  void theStoredFormatNeverChanges() throws IOException {
    assertThat(
            EVERY_TYPE.stream()
                .map(
                    entry ->
                        entry.event().eventName()
                            + " "
                            + HexFormat.of().formatHex(write(List.of(entry)))))
        .containsExactlyInAnyOrderElementsOf(
            Files.readAllLines(Path.of("src/test/resources/stored-events.txt")));
  }

  @Test
  void aRepeatedEventCostsOnlyItsId() {
    JobEvent priority = new JobEvent.Priority(300);
    List<Entry> batch =
        List.of(
            ofJob(5, priority),
            ofJob(6, priority),
            new Entry.OfCluster(Samples.of(ClusterEventType.SHUTDOWN)),
            ofJob(4, priority));
    assertThat(HexFormat.of().formatHex(write(batch)))
        .endsWith("070aac02" + "0002" + "41" + "0003");
    assertThat(read(write(batch)).entries()).isEqualTo(batch);
  }

  @Test
  void aJobspecIsWrittenOnceForTheSubmissionsOfOneRecord() {
    Jobspec jobspec = ((JobEvent.Submit) Samples.of(JobEventType.SUBMIT)).jobspec();
    List<Entry> batch =
        List.of(
            ofJob(5, new JobEvent.Submit(7, 16, 0, jobspec, "a", -1, null)),
            ofJob(5, JobEvent.Plain.VALIDATE),
            ofJob(6, new JobEvent.Submit(7, 16, 0, jobspec, "b", -1, null)));
    assertThat(HexFormat.of().formatHex(write(batch)))
        .endsWith("3f02" + "071000" + "010162" + "0100");
    assertThat(read(write(batch)).entries()).isEqualTo(batch);
    assertThat(read(write(batch.subList(2, 3))).entries()).containsExactly(batch.get(2));
  }

  @Test
  void aRecordCutInsideAnEntryIsRefused() {
    byte[] whole = write(EVERY_TYPE);
    int readable = 0;
    for (int length = 0; length < whole.length; length++) {
      readable += isReadable(Arrays.copyOf(whole, length)) ? 1 : 0;
    }
    assertThat(readable).as("one cut before each entry").isEqualTo(EVERY_TYPE.size());
  }

  @Test
  void damagedOrRandomBytesGiveOnlyFormatExceptions() {
    Random random = new Random(1);
    byte[] whole = write(EVERY_TYPE);
    int refused = 0;
    for (int i = 0; i < 10_000; i++) {
      byte[] damaged = whole.clone();
      damaged[random.nextInt(whole.length)] = (byte) random.nextInt(i % 2 == 0 ? 4 : 256);
      byte[] noise = new byte[1 + random.nextInt(40)];
      random.nextBytes(noise);
      noise[0] = TransactionWriter.VERSION;
      refused += (isReadable(damaged) ? 0 : 1) + (isReadable(noise) ? 0 : 1);
    }
    assertThat(refused).isGreaterThan(10_000);
  }

  private static boolean isReadable(byte[] payload) {
    try {
      read(payload);
      return true;
    } catch (FormatException refused) {
      return false;
    }
  }

  private static Entry ofJob(long id, JobEvent event) {
    return new Entry.OfJob(new JobId(id), event);
  }

  private static Transaction read(byte[] payload) {
    return TransactionReader.read(ByteBuffer.wrap(payload));
  }

  private byte[] write(List<Entry> entries) {
    for (Entry entry : entries) {
      if (entry instanceof Entry.OfJob ofJob) {
        writer.add(Samples.TIME, ofJob.id(), ofJob.event());
      } else {
        writer.add(Samples.TIME, (ClusterEvent) entry.event());
      }
    }
    ByteBuffer payload = writer.finish(Duration.ZERO);
    byte[] bytes = new byte[payload.remaining()];
    payload.get(bytes);
    return bytes;
  }
}
