package dev.daybook.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** A socket that answers each topic as a test says, and remembers what it was asked. */
final class ScriptedBackend implements AutoCloseable {
  /** In a list of responses: drop the connection here, as a crash would. */
  static final Message CRASH = Message.request("crash", null, 0, false);

  private final Map<String, Function<Message, List<Message>>> script = new ConcurrentHashMap<>();
  private final List<Message> requests = new CopyOnWriteArrayList<>();
  private final ServerSocketChannel listener;

  ScriptedBackend(Path socket) throws IOException {
    listener =
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            .bind(UnixDomainSocketAddress.of(socket));
    new Thread(this::accept).start();
  }

  /** JSON in which single quotes stand for double ones. */
  static JsonNode json(String text) {
    return Json.parse(text.replace('\'', '"'));
  }

  void on(String topic, Function<Message, List<Message>> responses) {
    script.put(topic, responses);
  }

  void answers(String topic, String body) {
    on(topic, request -> List.of(request.response(json(body))));
  }

  void refuses(String topic, int errnum, String text) {
    on(topic, request -> List.of(request.error(errnum, text)));
  }

  /** A watch that gives these events and then ends, or crashes. */
  static List<Message> events(Message request, boolean crash, String... events) {
    List<Message> responses = new ArrayList<>();
    for (String event : events) {
      responses.add(request.response(Json.object().put("event", Json.text(json(event)) + "\n")));
    }
    responses.add(crash ? CRASH : request.error(Errno.ENODATA, null));
    return responses;
  }

  List<JsonNode> received(String topic) {
    return requests.stream().filter(r -> r.topic().equals(topic)).map(Message::json).toList();
  }

  private void accept() {
    try {
      while (listener.isOpen()) {
        SocketChannel client = listener.accept();
        new Thread(() -> serve(client)).start();
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void serve(SocketChannel client) {
    try (client) {
      client.write(ByteBuffer.wrap(new byte[] {0}));
      InputStream in = Channels.newInputStream(client);
      for (byte[] prefix = in.readNBytes(8); prefix.length == 8; prefix = in.readNBytes(8)) {
        ByteBuffer frame = ByteBuffer.allocate(Frames.length(ByteBuffer.wrap(prefix))).put(prefix);
        Message request = Frames.decode(frame.put(in.readNBytes(frame.remaining())).flip());
        requests.add(request);
        for (Message response : respond(request)) {
          if (response.equals(CRASH)) {
            return;
          }
          client.write(ByteBuffer.wrap(Frames.encode(response)));
        }
      }
    } catch (IOException gone) {
      // The command has ended.
    }
  }

  private List<Message> respond(Message request) {
    return script
        .getOrDefault(request.topic(), other -> List.of(other.error(Errno.ENOSYS, null)))
        .apply(request);
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
