package dev.daybook.backend.server;

import dev.daybook.backend.protocol.Errno;
import dev.daybook.statemachine.format.FormatException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Which handler serves which topic. Handlers run on the connection's thread, and must not block.
 */
public final class Router {
  private final Map<String, Consumer<Call>> handlers = new HashMap<>();

  public void add(String topic, Consumer<Call> handler) {
    handlers.put(topic, handler);
  }

  /** A topic that streams, with the {@code -cancel} topic that ends its streams. */
  public void addStream(String topic, Consumer<Call> handler) {
    add(topic, handler);
    add(topic + "-cancel", Call::cancelStream);
  }

  void route(String topic, Call call) {
    Consumer<Call> handler = handlers.get(topic);
    if (handler == null) {
      throw new RpcException(
          Errno.ENOSYS, "Daybook does not serve " + FormatException.quote(topic));
    }
    handler.accept(call);
  }
}
