package dev.daybook.bench.table;

import dev.daybook.bench.load.InventedNodes;
import dev.daybook.bench.load.Load;
import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import dev.daybook.bench.load.Work;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;

/** One client that waits for each answer, beside the least that a durable answer could take. */
final class OneAtATime {
  private static final int FLOOR_SAMPLES = 2000;
  private static final int MESSAGE_BYTES = 512;

  private OneAtATime() {}

  static void run(Trial trial) throws IOException {
    try (Server server = trial.start(new InventedNodes(1000));
        Load load = new Load(server)) {
      load.setQueueStarted(false);
      Readings micros = new Readings();
      for (int left = trial.size(20_000, 100); left > 0; left--) {
        Stopwatch watch = new Stopwatch();
        load.submit(Work.oneCore("1h"));
        micros.add(watch.seconds() * 1e6);
      }
      trial.record(Measure.ONE_AT_A_TIME, micros.median());
      if (trial.isStandalone()) {
        double floor =
            syncMicros(server.state().resolveSibling("file"))
                + roundTripMicros(server.state().resolveSibling("echo"));
        trial.record(Measure.OVER_FLOOR, micros.median() / floor);
      }
    }
  }

  /** Over zeros that are on the disk already, as the journal's are: the cheapest sync there is. */
  private static double syncMicros(Path path) throws IOException {
    Readings micros = new Readings();
    try (FileChannel file =
        FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      for (int i = 0; i < FLOOR_SAMPLES; i++) {
        file.write(ByteBuffer.allocate(MESSAGE_BYTES));
      }
      file.force(true);
      file.position(0);
      while (micros.size() < FLOOR_SAMPLES) {
        Stopwatch watch = new Stopwatch();
        file.write(ByteBuffer.allocate(MESSAGE_BYTES).put(0, (byte) 1));
        file.force(false);
        micros.add(watch.seconds() * 1e6);
      }
    }
    return micros.median();
  }

  private static double roundTripMicros(Path path) throws IOException {
    UnixDomainSocketAddress address = UnixDomainSocketAddress.of(path);
    Readings micros = new Readings();
    try (ServerSocketChannel listener =
            ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
        SocketChannel near = SocketChannel.open(address);
        SocketChannel far = listener.accept()) {
      CompletableFuture<Void> echoing = CompletableFuture.runAsync(() -> echo(far));
      ByteBuffer message = ByteBuffer.allocate(MESSAGE_BYTES);
      while (micros.size() < FLOOR_SAMPLES) {
        Stopwatch watch = new Stopwatch();
        near.write(message.clear());
        near.read(message.clear());
        micros.add(watch.seconds() * 1e6);
      }
      near.shutdownOutput();
      echoing.join();
    }
    return micros.median();
  }

  private static void echo(SocketChannel channel) {
    try {
      for (ByteBuffer message = ByteBuffer.allocate(MESSAGE_BYTES);
          channel.read(message.clear()) > 0; ) {
        channel.write(message.flip());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
