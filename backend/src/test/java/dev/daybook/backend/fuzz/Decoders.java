package dev.daybook.backend.fuzz;

import static dev.daybook.scheduler.fake.Spec.cores;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.backend.engine.EngineThread;
import dev.daybook.journal.Journal;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.statemachine.codec.Decoder;
import dev.daybook.statemachine.codec.Encoder;
import dev.daybook.statemachine.codec.TransactionReader;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.state.State;
import dev.daybook.statemachine.state.StateCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What is read back from disk. Records and chunks are given as a series of blocks. */
final class Decoders {
  /** Chronicle's word, then the record's checksum, format, epoch and sequence number. */
  private static final int BYTES_BEFORE_PAYLOAD = 4 + 17;

  private Decoders() {}

  static List<Target> all(Path scratch) throws IOException {
    Cluster cluster = busyCluster();
    List<byte[]> histories = new ArrayList<>();
    Encoder history = new Encoder(256);
    for (long seq = 1; seq <= cluster.log.lastSeq(); seq++) {
      history.block(cluster.log.payload(seq).array());
      if (seq == 1 || seq == cluster.log.lastSeq()) {
        histories.add(history.toByteArray());
      }
    }
    Encoder snapshot = new Encoder(256);
    StateCodec.write(cluster.state().cut(), chunk -> snapshot.block(bytesOf(chunk)));
    return List.of(
        new Target("RECORDS", Decoders::replay, histories),
        new Target("SNAPSHOT", Decoders::restore, List.of(snapshot.toByteArray())),
        segment(new StateDirectory(scratch)));
  }

  /** A short history with jobs in every state. */
  static Cluster busyCluster() {
    Cluster cluster = new Cluster(Cluster.nodesOf(3, 2) + "gpus = \"0\"\nproperties = [\"a\"]");
    cluster.exit(cluster.submit(cores(1).gpus(1).requires("a")), 1);
    JobId running = cluster.submit(nodes(2).limit(100).named("a").resilient());
    cluster.urgency(cluster.submit(nodes(3)), 20);
    cluster.cancel(cluster.submit(cores(1).depends("afterok", running)));
    cluster.nodes(ClusterEventType.DRAIN, "2");
    cluster.nodes(ClusterEventType.DOWN, "1");
    cluster.queues(ClusterEventType.QUEUE_STOP);
    cluster.restart();
    return cluster;
  }

  private static void replay(byte[] input) {
    State state = new State();
    for (Decoder in = new Decoder(input); in.hasMore(); ) {
      state.apply(TransactionReader.read(ByteBuffer.wrap(in.block())));
    }
  }

  private static void restore(byte[] input) {
    Decoder in = new Decoder(input);
    State state = StateCodec.readHead(ByteBuffer.wrap(in.block()));
    while (in.hasMore()) {
      StateCodec.readJobs(ByteBuffer.wrap(in.block()), state);
    }
  }

  /** The input stands in for the one segment of a real journal. */
  private static Target segment(StateDirectory dir) throws IOException {
    try (Journal journal = Journal.open(dir, new EngineThread())) {
      journal.append(UTF_8.encode("the first record"));
      journal.append(UTF_8.encode("the second"));
    }
    Path file;
    try (Stream<Path> files = Files.walk(dir.journal())) {
      file = files.filter(path -> path.toString().endsWith(".cq4")).findAny().orElseThrow();
    }
    String written = Files.readString(file, ISO_8859_1);
    int start = written.indexOf("the first record") - BYTES_BEFORE_PAYLOAD;
    return new Target(
        "SEGMENT",
        input -> {
          Files.write(file, input);
          try (JournalReader reader = JournalReader.open(dir, 0, JournalReader.Mode.ALL_VALID)) {
            while (reader.next() != null) {}
          }
        },
        List.of(written.substring(start, start + 100).getBytes(ISO_8859_1)));
  }

  private static byte[] bytesOf(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    return bytes;
  }
}
