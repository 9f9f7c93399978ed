package dev.daybook.backend.server;

import dev.daybook.backend.protocol.Errno;
import dev.daybook.statemachine.format.FormatException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Which handler serves which topic. Handlers run on the connection's thread, and must not block.
 */
public final class Router {
  private final Map<String, Consumer<Call>> handlers = new HashMap<>();
  private final Map<Pattern, Consumer<Call>> families = new HashMap<>();

  public void add(String topic, Consumer<Call> handler) {
    handlers.put(topic, handler);
  }

  /** Every topic of some form. */
  public void add(Pattern topics, Consumer<Call> handler) {
    families.put(topics, handler);
  }

  /** A topic that streams, with the {@code -cancel} topic that ends its streams. */
  public void addStream(String topic, Consumer<Call> handler) {
    add(topic, handler);
    add(topic + "-cancel", Call::cancelStream);
  }

  /** A new set of the first words of the topics so far. */
  public Set<String> services() {
    Set<String> names = new TreeSet<>();
    handlers.keySet().forEach(topic -> names.add(topic.substring(0, topic.indexOf('.'))));
    return names;
  }

  void route(String topic, Call call) {
    Consumer<Call> handler = handlers.get(topic);
    (handler != null ? handler : family(topic)).accept(call);
  }

  private Consumer<Call> family(String topic) {
    for (Map.Entry<Pattern, Consumer<Call>> family : families.entrySet()) {
      if (family.getKey().matcher(topic).matches()) {
        return family.getValue();
      }
    }
    throw new RpcException(
        Errno.ENOSYS,
        "Daybook does not serve "
            + FormatException.quote(topic)
            + "; docs/flux.md lists what works");
  }
}
