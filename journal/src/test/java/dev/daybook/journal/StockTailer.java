package dev.daybook.journal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;

/**
 * A monitor's program, written from docs/journal-format.md with none of the journal's own code. For
 * each line of its input, it prints the records that have become durable since the last.
 */
final class StockTailer {
  private static final int HEADER_BYTES = 17;

  private final Path journal;
  private long lastSeq;
  private Path segment;
  private ChronicleQueue queue;
  private ExcerptTailer tailer;

  private StockTailer(Path journal) {
    this.journal = journal;
  }

  public static void main(String[] args) throws IOException {
    StockTailer monitor = new StockTailer(Path.of(args[0]));
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    while (requests.readLine() != null) {
      System.out.println("records " + monitor.catchUp());
    }
  }

  private List<String> catchUp() throws IOException {
    long watermark = checked(Files.readAllBytes(journal.resolve("watermark"))).getLong(9);
    List<String> payloads = new ArrayList<>();
    Bytes<?> bytes = Bytes.allocateElasticOnHeap();
    while (lastSeq < watermark) {
      moveToSegmentOf(lastSeq + 1);
      if (!tailer.readBytes(bytes.clear())) {
        throw new IOException("record " + (lastSeq + 1) + " is durable, but cannot be read");
      }
      ByteBuffer record = checked(bytes.toByteArray());
      lastSeq = record.getLong(9);
      payloads.add(lastSeq + ":" + UTF_8.decode(record.position(HEADER_BYTES)));
    }
    return payloads;
  }

  private void moveToSegmentOf(long seq) throws IOException {
    Path wanted;
    try (Stream<Path> files = Files.list(journal)) {
      wanted =
          files
              .filter(file -> beginsBy(file.getFileName().toString(), seq))
              .max(Comparator.naturalOrder())
              .orElseThrow();
    }
    if (!wanted.equals(segment)) {
      if (queue != null) {
        queue.close();
      }
      segment = wanted;
      queue = SingleChronicleQueueBuilder.binary(segment).readOnly(true).build();
      tailer = queue.createTailer();
    }
  }

  private static boolean beginsBy(String name, long seq) {
    return name.matches("\\d{10}-\\d{18}-\\w{16}") && Long.parseLong(name.substring(11, 29)) <= seq;
  }

  private static ByteBuffer checked(byte[] record) throws IOException {
    CRC32C checksum = new CRC32C();
    checksum.update(record, 4, record.length - 4);
    ByteBuffer fields = ByteBuffer.wrap(record).order(LITTLE_ENDIAN);
    if (fields.getInt(0) != (int) checksum.getValue() || fields.get(4) != 1) {
      throw new IOException("a wrong checksum or format");
    }
    return fields;
  }
}
