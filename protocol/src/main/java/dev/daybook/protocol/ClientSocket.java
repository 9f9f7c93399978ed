package dev.daybook.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.statemachine.format.FormatException;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** A client's socket, as whole messages in and out. Any thread may write, and one may read. */
final class ClientSocket implements AutoCloseable {
  /** What the JDK leaves of the 108 bytes in a Unix socket's address. */
  private static final int MAX_PATH_BYTES = 106;

  /** Where the shipped systemd unit keeps its state. */
  private static final Path DIRECTORY_OF_THE_SERVICE = Path.of("/var/lib/daybook");

  private final SocketChannel channel;
  private final Path directory;
  private ByteBuffer unread = ByteBuffer.allocate(64 << 10).flip();

  private ClientSocket(SocketChannel channel, Path directory) {
    this.channel = channel;
    this.directory = directory;
  }

  static ClientSocket open(Path socket) {
    var connection = new ClientSocket(dial(socket), directoryOf(socket));
    try {
      connection.awaitAdmission();
      return connection;
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  private static SocketChannel dial(Path socket) {
    if (socket.toString().getBytes(UTF_8).length > MAX_PATH_BYTES) {
      throw new ConnectionException(
          "the socket path %s is over %d bytes; choose a shorter state directory"
              .formatted(socket, MAX_PATH_BYTES),
          null);
    }
    try {
      return SocketChannel.open(UnixDomainSocketAddress.of(socket));
    } catch (IOException e) {
      // A daemon that was killed leaves its socket behind, which then refuses.
      boolean absent = e instanceof ConnectException || Files.notExists(socket);
      throw new ConnectionException(absent ? absence(directoryOf(socket)) : refusal(socket, e), e);
    }
  }

  /** Only somebody who could start a backend there is told to. */
  private static String absence(Path directory) {
    Path existing = directory;
    while (Files.notExists(existing) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    if (!directory.equals(existing) && Files.exists(DIRECTORY_OF_THE_SERVICE)) {
      return "no backend at %s; to use this host's, set DAYBOOK_STATE=%s"
          .formatted(directory, DIRECTORY_OF_THE_SERVICE);
    }
    return "no backend at "
        + directory
        + (Files.isWritable(existing)
            ? "; start one with daybook serve"
            : "; check DAYBOOK_STATE, or ask whoever runs Daybook here whether it is down");
  }

  private static String refusal(Path socket, IOException cause) {
    return "cannot connect to "
        + socket
        + ": "
        + cause.getMessage()
        + (Files.isWritable(socket)
            ? ""
            : "; whoever runs it can admit you with access.allow-guest-user");
  }

  private static Path directoryOf(Path socket) {
    return socket.toAbsolutePath().resolveSibling("");
  }

  /** The server speaks first: one byte, which is zero or an errno. */
  private void awaitAdmission() {
    fill(1);
    int errnum = Byte.toUnsignedInt(unread.get());
    if (errnum != 0) {
      String why = errnum == Errno.EPERM ? "it does not admit this user" : Errno.describe(errnum);
      throw new RefusedException(
          errnum, "the backend at " + directory + " refused the connection: " + why);
    }
  }

  /** Returns false if the server has gone. What it sent before that can still be read. */
  synchronized boolean write(Message message) {
    ByteBuffer frame = ByteBuffer.wrap(Frames.encode(message));
    // The server would hang up on a frame that is too large, so the user hears why from here.
    Frames.length(frame);
    try {
      while (frame.hasRemaining()) {
        channel.write(frame);
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Waits for the next message.
   *
   * @throws FormatException if the server does not speak the protocol
   */
  Message read() {
    while (Frames.length(unread) < 0) {
      fill(unread.remaining() + 1);
    }
    int length = Frames.length(unread);
    fill(length);
    ByteBuffer frame = unread.slice(unread.position(), length);
    unread.position(unread.position() + length);
    return Frames.decode(frame);
  }

  private void fill(int bytes) {
    if (unread.remaining() >= bytes) {
      return;
    }
    unread = unread.capacity() < bytes ? ByteBuffer.allocate(bytes).put(unread) : unread.compact();
    try {
      while (unread.position() < bytes) {
        if (channel.read(unread) < 0) {
          throw new EOFException();
        }
      }
    } catch (IOException e) {
      throw new ConnectionException(
          "lost the connection to the backend at " + directory + "; see daybook status", e);
    } finally {
      unread.flip();
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
