package dev.daybook.backend.attached.relay;

import dev.daybook.protocol.FrameReader;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.Message;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;

/** One of the relay's two sockets. It never blocks. */
final class RelaySocket implements AutoCloseable {
  private static final int BUFFER_BYTES = 64 << 10;

  /** With so much left to write, the relay stops reading what would add to it. */
  private static final long FULL_BYTES = 16 << 20;

  private final SocketChannel channel;
  private final SelectionKey key;
  private final FrameReader reader;
  private final ByteBuffer in = ByteBuffer.allocate(BUFFER_BYTES);
  private final ByteBuffer out = ByteBuffer.allocate(BUFFER_BYTES);
  private final Queue<Message> unsent = new ArrayDeque<>();
  private ByteBuffer frame = ByteBuffer.allocate(0);
  private long unsentBytes;

  RelaySocket(SocketChannel channel, Selector selector, FrameReader.Listener listener)
      throws IOException {
    this.channel = channel;
    this.key = channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
    this.reader = new FrameReader(listener);
  }

  /** Passes on what has come. Returns false once the other end has gone and all of it is read. */
  boolean read() {
    int count;
    try {
      count = channel.read(in.clear());
    } catch (IOException e) {
      return false;
    }
    reader.read(in.flip());
    return count >= 0;
  }

  void send(Message message) {
    unsent.add(message);
    unsentBytes += message.footprint();
  }

  /** Writes as much as the socket takes. */
  void flush() {
    try {
      for (fill(); out.position() > 0; fill()) {
        int count = channel.write(out.flip());
        out.compact();
        if (count == 0) {
          return;
        }
      }
    } catch (IOException e) {
      // The other end has gone, which reading will find after its last words.
      unsent.clear();
      unsentBytes = 0;
      frame.position(frame.limit());
      out.clear();
    }
  }

  private void fill() {
    while (out.hasRemaining() && (frame.hasRemaining() || !unsent.isEmpty())) {
      if (!frame.hasRemaining()) {
        Message next = unsent.remove();
        unsentBytes -= next.footprint();
        frame = ByteBuffer.wrap(Frames.encode(next));
      }
      int count = Math.min(out.remaining(), frame.remaining());
      out.put(frame.slice(frame.position(), count));
      frame.position(frame.position() + count);
    }
  }

  boolean isFull() {
    return unsentBytes > FULL_BYTES;
  }

  /** After a {@link #flush}. */
  boolean isFlushed() {
    return out.position() == 0;
  }

  /** Sets what the selector waits for. */
  void await(boolean input) {
    key.interestOps((input ? SelectionKey.OP_READ : 0) | (isFlushed() ? 0 : SelectionKey.OP_WRITE));
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
