package dev.daybook.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/**
 * Plays the backend in a client's {@link Rehearsal}, with one answer for every request. The real
 * one would more than double the archive that each user keeps.
 */
final class RehearsalBackend {
  private static final int PREFIX_BYTES = 8;
  private static final JsonNode ANSWER =
      Json.parse(
          """
          {"id": 1, "jobs": [{"id": 1, "userid": 0, "name": "true", "state": 16, "t_run": 1.5}]}
          """);

  private RehearsalBackend() {}

  /** Serves one client after another, on a thread of its own. */
  static void listen(Path socket) throws IOException {
    ServerSocketChannel listener =
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            .bind(UnixDomainSocketAddress.of(socket));
    new Thread(() -> accept(listener)).start();
  }

  private static void accept(ServerSocketChannel listener) {
    while (listener.isOpen()) {
      try (SocketChannel client = listener.accept()) {
        serve(Channels.newInputStream(client), Channels.newOutputStream(client));
      } catch (IOException e) {
        // A command may hang up before the end of its answer.
      }
    }
  }

  private static void serve(InputStream in, OutputStream out) throws IOException {
    out.write(0);
    while (true) {
      byte[] prefix = in.readNBytes(PREFIX_BYTES);
      if (prefix.length < PREFIX_BYTES) {
        return;
      }
      ByteBuffer frame = ByteBuffer.allocate(Frames.length(ByteBuffer.wrap(prefix))).put(prefix);
      Message request = Frames.decode(frame.put(in.readNBytes(frame.remaining())).flip());
      out.write(Frames.encode(request.response(ANSWER)));
      if (request.isStreaming()) {
        out.write(Frames.encode(request.error(Errno.ENODATA, null)));
      }
    }
  }
}
