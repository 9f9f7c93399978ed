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
import java.nio.ByteBuffer;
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

  @Test
  void theStoredFormatNeverChanges() {
    String golden =
        """
    018280f281838985060101020304018008000101147b2270726f70657274696573223a5b2270225d7d0c809c
    9c3901056261746368010462616e6b010161010180ade2040180897a800403617070027b7de807100001036e
    c3a9010180808080100d0201030104010973696e676c65746f6e05010973696e676c65746f6e06010701ffff
    ffff0f08011fe80709010a01077b2261223a317d020304018008010101147b2270726f70657274696573223a
    5b2270225d7d0c809c9c3901056261746368010462616e6b010161010180ade2040180897a80040361707002
    7b7d0b010300026e30000200010300000a01026e310102026e3200010200000a010101700100008280f28183
    898506feffffffffffffffff010c018280f281838985060d010370726f0e010370726f020f01100180041101
    0365706912010365706901130103616c6c0114011501160104657865630003776879e8071617010105646562
    75671801077b226b223a317d19010764656275672e78027b7d40414201056261746368027b7d43ff91f40144
    0300026e300001000300010000640272300101700001026e310102026e320001000300010000640272310101
    700045010100026e3103776879010746010100026e3103776879010747010100026e31037768790107480101
    00026e3103776879010749010100026e310377687901074a010100026e310377687901074b05626174636803
    776879074c05626174636803776879074d05626174636803776879074e0562617463680377687907
    """
            .replace("\n", "");
    assertThat(HexFormat.of().formatHex(write(EVERY_TYPE))).isEqualTo(golden);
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
    ByteBuffer payload = writer.finish();
    byte[] bytes = new byte[payload.remaining()];
    payload.get(bytes);
    return bytes;
  }
}
