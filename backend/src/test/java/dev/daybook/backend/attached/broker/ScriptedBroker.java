package dev.daybook.backend.attached.broker;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.FrameReader;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.Message;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A Flux broker that does what a test tells it. It serves one connection at a time, keeps all that
 * it receives, and by itself answers only {@code service.add}. Any thread may call it.
 */
public final class ScriptedBroker implements AutoCloseable {
  private static final long PATIENCE_NANOS = SECONDS.toNanos(20);

  private final Path socket;
  private final ServerSocketChannel listener;
  private final Map<String, Consumer<Message>> handlers = new ConcurrentHashMap<>();
  private final Set<String> services = ConcurrentHashMap.newKeySet();
  private final List<Message> received = new ArrayList<>();
  private final List<Message> unclaimed = new ArrayList<>();
  private final AtomicInteger matchtags = new AtomicInteger();
  private final AtomicInteger connections = new AtomicInteger();
  private final Object writing = new Object();
  private volatile @Nullable SocketChannel connection;

  public ScriptedBroker(Path socket) throws IOException {
    this.socket = socket;
    this.listener =
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            .bind(UnixDomainSocketAddress.of(socket));
    on(
        "service.add",
        request ->
            send(
                services.add(request.json().path("service").asText())
                    ? request.response(null)
                    : request.error(Errno.EEXIST, null)));
    Thread thread = new Thread(this::accept, "scripted-broker");
    thread.setDaemon(true);
    thread.start();
  }

  public Path socket() {
    return socket;
  }

  /** Handles a topic's requests, on the broker's thread. They can still be awaited. */
  public void on(String topic, Consumer<Message> handler) {
    handlers.put(topic, handler);
  }

  /** Answers each request of a topic with what is made of its body, or with no payload for null. */
  public void answer(String topic, Function<JsonNode, @Nullable JsonNode> body) {
    on(topic, request -> send(request.response(body.apply(request.json()))));
  }

  /** Has some module of Flux's own hold a service's name. */
  public void takeService(String name) {
    services.add(name);
  }

  /** A client or module with the owner's role. Its name is its route. */
  public Sender owner(String name) {
    return new Sender(name, ThisUser.ID, Message.ROLE_OWNER);
  }

  public Sender guest(String name, long userid) {
    return new Sender(name, userid, Message.ROLE_USER);
  }

  /** A guest whom Flux has found in {@code access.roles.admin}. */
  public Sender admin(String name, long userid) {
    return new Sender(name, userid, Message.ROLE_USER | Message.ROLE_ADMIN);
  }

  /** Someone whose requests the broker routes to the daemon. */
  public final class Sender {
    private final String name;
    private final long userid;
    private final int rolemask;

    private Sender(String name, long userid, int rolemask) {
      this.name = name;
      this.userid = userid;
      this.rolemask = rolemask;
    }

    /** Sends a request, and waits for its response. */
    public Message call(String topic, @Nullable JsonNode body) {
      return awaitResponse(request(topic, body));
    }

    /** Returns the request as sent, for {@link #awaitResponse}. */
    public Message request(String topic, @Nullable JsonNode body) {
      return route(Message.request(topic, body, matchtags.incrementAndGet(), false));
    }

    public Message stream(String topic, @Nullable JsonNode body) {
      return route(Message.request(topic, body, matchtags.incrementAndGet(), true));
    }

    public void tell(String topic, @Nullable JsonNode body) {
      route(Message.notice(topic, body));
    }

    public Message route(Message request) {
      Message routed = request.from(userid, rolemask).withRoutes(List.of("connector", name));
      send(routed);
      return routed;
    }
  }

  /** Sends any message, such as {@code request.response(body)}. */
  public void send(Message message) {
    write(Frames.encode(message));
  }

  public void write(byte[] bytes) {
    synchronized (writing) {
      try {
        for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
          Objects.requireNonNull(connection, "nothing has connected").write(rest);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** The oldest request of a topic that no earlier wait has returned. */
  public Message awaitRequest(String topic) {
    return await(topic, message -> message.isRequest() && message.topic().equals(topic));
  }

  /** The next response to a request that a {@link Sender} made. */
  public Message awaitResponse(Message request) {
    return await(
        "a response to " + request,
        message ->
            message.isResponse()
                && message.matchtag() == request.matchtag()
                && message.routes().equals(request.routes()));
  }

  public synchronized Message await(String what, Predicate<Message> wanted) {
    long deadline = System.nanoTime() + PATIENCE_NANOS;
    try {
      for (long left = PATIENCE_NANOS; left > 0; left = deadline - System.nanoTime()) {
        for (int i = 0; i < unclaimed.size(); i++) {
          if (wanted.test(unclaimed.get(i))) {
            return unclaimed.remove(i);
          }
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new AssertionError(
        "waited in vain for " + what + "; got " + unclaimed.stream().limit(30).toList());
  }

  /** Everything so far, in order. */
  public synchronized List<Message> received() {
    return List.copyOf(received);
  }

  /** How many connections there have been. */
  public int connections() {
    return connections.get();
  }

  /** Closes the connection, and goes on listening. */
  public void hangUp() throws IOException {
    SocketChannel open = connection;
    if (open != null) {
      open.close();
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    hangUp();
    Files.deleteIfExists(socket);
  }

  private void accept() {
    while (listener.isOpen()) {
      try (SocketChannel accepted = listener.accept()) {
        services.clear();
        connections.incrementAndGet();
        synchronized (writing) {
          connection = accepted;
          write(new byte[1]);
        }
        FrameReader reader = new FrameReader(new Recorder());
        for (ByteBuffer bytes = ByteBuffer.allocate(64 << 10);
            accepted.read(bytes.clear()) >= 0; ) {
          reader.read(bytes.flip());
        }
      } catch (IOException | UncheckedIOException e) {
        // One side or the other has hung up, as tests make them do.
      }
    }
  }

  private final class Recorder implements FrameReader.Listener {
    @Override
    public void received(Message message) {
      Consumer<Message> handler = message.isRequest() ? handlers.get(message.topic()) : null;
      if (handler != null) {
        handler.accept(message);
      }
      synchronized (ScriptedBroker.this) {
        received.add(message);
        unclaimed.add(message);
        ScriptedBroker.this.notifyAll();
      }
    }

    @Override
    public void unreadable(Message remains, int errnum, String why) {
      throw new AssertionError(remains + ": " + why);
    }
  }
}
