package dev.daybook.backend.rpc.service;

import dev.daybook.protocol.Frames;
import dev.daybook.protocol.Message;
import java.io.EOFException;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/**
 * A bare connection, for what {@code Client} will not do: set a header, or leave answers unread.
 */
final class Wire implements AutoCloseable {
  private static final int PREFIX_BYTES = 8;

  private final SocketChannel socket;
  private final int admission;

  Wire(Path path) throws IOException {
    socket = SocketChannel.open(UnixDomainSocketAddress.of(path));
    admission = fill(ByteBuffer.allocate(1)).get();
  }

  /** Zero, or the errno of the refusal. */
  int admission() {
    return admission;
  }

  SocketChannel socket() {
    return socket;
  }

  void send(Message request) throws IOException {
    socket.write(ByteBuffer.wrap(Frames.encode(request)));
  }

  Message read() throws IOException {
    ByteBuffer prefix = fill(ByteBuffer.allocate(PREFIX_BYTES));
    return Frames.decode(fill(ByteBuffer.allocate(Frames.length(prefix)).put(prefix)));
  }

  /** The first response to a request, when no other is open. */
  Message ask(Message request) throws IOException {
    send(request);
    return read();
  }

  private ByteBuffer fill(ByteBuffer buffer) throws IOException {
    while (buffer.hasRemaining()) {
      if (socket.read(buffer) < 0) {
        throw new EOFException();
      }
    }
    return buffer.flip();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
