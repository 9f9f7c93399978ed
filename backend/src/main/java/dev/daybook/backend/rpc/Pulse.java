package dev.daybook.backend.rpc;

import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import io.netty.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The one event of Flux's that the daemon publishes, to one client. {@code flux top} redraws at
 * each. For the connection's thread.
 */
public final class Pulse {
  private static final String TOPIC = "heartbeat.pulse";

  /** As in Flux. */
  private static final long PERIOD_SECONDS = 2;

  private final Peer client;
  private @Nullable Future<?> beating;
  private int sequence;

  Pulse(Peer client) {
    this.client = client;
  }

  public static void addTo(Router router) {
    router.add("event.subscribe", call -> change(call, Pulse::start));
    router.add("event.unsubscribe", call -> change(call, Pulse::stop));
  }

  private static void change(Call call, Consumer<Pulse> change) {
    String prefix = call.fields().text("topic");
    if (!prefix.startsWith("heartbeat") || !TOPIC.startsWith(prefix)) {
      throw new RpcException(Errno.ENOSYS, "Daybook publishes no event but " + TOPIC);
    }
    change.accept(call.peer().pulse());
    call.acknowledge();
  }

  private void start() {
    if (beating == null) {
      beating =
          client.thread().scheduleAtFixedRate(this::beat, 0, PERIOD_SECONDS, TimeUnit.SECONDS);
    }
  }

  void stop() {
    if (beating != null) {
      beating.cancel(false);
      beating = null;
    }
  }

  /** A client that does not read misses beats, which would otherwise pile up. */
  private void beat() {
    if (client.isWritable()) {
      client.send(Message.event(TOPIC, ++sequence));
    }
  }
}
