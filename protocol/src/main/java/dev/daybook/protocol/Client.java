package dev.daybook.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A blocking client of Daybook or of a Flux broker. For one thread at a time: handlers run on the
 * thread that is waiting in one of these methods, and may send further requests.
 *
 * <p>Any method may throw {@link ConnectionException}, after which the client can only be closed.
 * Every response that arrived before the loss has been handled by then.
 */
public final class Client implements AutoCloseable {
  /** Behind a broker, the backend's own topics begin with this. */
  public static final String PREFIX = "daybook.";

  /** Flux has modules that serve these too. The backend's answers say more, or take more. */
  public static final Set<String> OWN_VERSIONS =
      Set.of("job-list.list", "job-list.list-id", "resource.drain", "resource.undrain");

  private record Request(boolean streaming, Consumer<Message> handler) {}

  private final ClientSocket connection;
  private final boolean throughBroker;
  private final Map<Integer, Request> outstanding = new HashMap<>();
  private int lastMatchtag;

  private Client(ClientSocket connection, boolean throughBroker) {
    this.throughBroker = throughBroker;
    this.connection = connection;
  }

  /**
   * Sets up Java's sockets and the JSON library, which takes a new process tens of milliseconds, on
   * a thread of its own. A command can build its request meanwhile.
   */
  public static void prepare() {
    // Unless it is named, Java opens every jar to look for another.
    System.setProperty(
        "java.nio.channels.spi.SelectorProvider", "sun.nio.ch.EPollSelectorProvider");
    Thread thread = new Thread(Client::initialise, "prepare");
    thread.setDaemon(true);
    thread.start();
  }

  private static void initialise() {
    try {
      SocketChannel.open(StandardProtocolFamily.UNIX).close();
    } catch (IOException e) {
      // Connecting will meet it again, and report it.
    }
    Json.parse(Json.bytes(Json.object().put("id", 0)));
  }

  /**
   * Connects to the server that listens on {@code socket}.
   *
   * @throws RefusedException if it does not admit this user
   */
  public static Client connect(Path socket) {
    return new Client(ClientSocket.open(socket), false);
  }

  /** Connects to a backend by way of a broker of the Flux instance that it is attached to. */
  public static Client connectThrough(Path brokerSocket) {
    return new Client(ClientSocket.open(brokerSocket), true);
  }

  private Message request(String topic, @Nullable JsonNode body, boolean streaming) {
    return Message.request(
        throughBroker && OWN_VERSIONS.contains(topic) ? PREFIX + topic : topic,
        body,
        nextMatchtag(),
        streaming);
  }

  /**
   * Sends a request and waits for its answer.
   *
   * @throws RefusedException if the answer is an error
   */
  public JsonNode call(String topic, @Nullable JsonNode body) {
    return call(-1, topic, body);
  }

  /** Calls a service on one rank of a Flux instance. */
  public JsonNode call(int rank, String topic, @Nullable JsonNode body) {
    List<Message> answer = new ArrayList<>(1);
    await(send(request(topic, body, false).toRank(rank), answer::add));
    return answer.get(0).result();
  }

  /**
   * Sends a request for each item, with at most {@code window} unanswered at a time, and waits for
   * them all. Answers, refusals included, go to {@code onAnswer} in the order they arrive.
   */
  public <T> void pipeline(
      String topic,
      Iterable<T> items,
      int window,
      Function<T, JsonNode> toBody,
      BiConsumer<T, Message> onAnswer) {
    int others = outstanding.size();
    for (T item : items) {
      send(topic, toBody.apply(item), false, answer -> onAnswer.accept(item, answer));
      awaitAtMost(others + window - 1);
    }
    awaitAtMost(others);
  }

  /**
   * Reads a stream to its end.
   *
   * @throws RefusedException if it ends with an error
   */
  public void stream(String topic, @Nullable JsonNode body, Consumer<JsonNode> onItem) {
    Consumer<Message> handler =
        response -> {
          if (response.errnum() != Errno.ENODATA) {
            onItem.accept(response.result());
          }
        };
    await(send(topic, body, true, handler));
  }

  /**
   * Opens a stream without waiting, so that several can be open at once; see {@link #awaitAtMost}.
   * The last response has an errnum, which is {@link Errno#ENODATA} if all went well.
   */
  public void subscribe(String topic, @Nullable JsonNode body, Consumer<Message> onResponse) {
    send(topic, body, true, onResponse);
  }

  /** Opens a stream from a service on one rank of a Flux instance. */
  public void subscribe(int rank, String topic, JsonNode body, Consumer<Message> onResponse) {
    send(request(topic, body, true).toRank(rank), onResponse);
  }

  /**
   * Sends a request that wants no answer. Any thread may call this. Returns false if the server has
   * gone.
   */
  public boolean tell(int rank, String topic, JsonNode body) {
    return connection.write(Message.notice(topic, body).toRank(rank));
  }

  /** Handles responses until no more than {@code requests} calls and streams remain open. */
  public void awaitAtMost(int requests) {
    while (outstanding.size() > requests) {
      handleNext();
    }
  }

  /** Handles responses until one of them has made a condition true. */
  public void awaitUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      handleNext();
    }
  }

  private void await(int matchtag) {
    while (outstanding.containsKey(matchtag)) {
      handleNext();
    }
  }

  private int send(
      String topic, @Nullable JsonNode body, boolean streaming, Consumer<Message> handler) {
    return send(request(topic, body, streaming), handler);
  }

  private int send(Message request, Consumer<Message> handler) {
    int matchtag = request.matchtag();
    boolean sent = connection.write(request);
    outstanding.put(matchtag, new Request(request.isStreaming(), handler));
    if (!sent) {
      // The wait will throw a ConnectionException, but first hands over the answers that came
      // earlier.
      await(matchtag);
    }
    return matchtag;
  }

  private int nextMatchtag() {
    do {
      lastMatchtag++;
    } while (lastMatchtag == 0 || outstanding.containsKey(lastMatchtag)); // 0 means "no matchtag"
    return lastMatchtag;
  }

  private void handleNext() {
    Message message = connection.read();
    Request request = outstanding.get(message.matchtag());
    if (request == null || !message.isResponse()) {
      return;
    }
    if (!request.streaming() || message.errnum() != 0) {
      outstanding.remove(message.matchtag());
    }
    boolean isAbsent =
        throughBroker
            && message.errnum() == Errno.ENOSYS
            && message.topic().startsWith(PREFIX)
            && message.errorText().startsWith("No service");
    request
        .handler()
        .accept(
            isAbsent
                ? message.error(
                    Errno.ENOSYS,
                    "Daybook is not attached to this Flux instance; check FLUX_URI, or give --state")
                : message);
  }

  @Override
  public void close() {
    connection.close();
  }
}
