package dev.daybook.backend.rpc;

import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import io.netty.channel.EventLoop;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;

/** Where a call came from: a client's own connection, or a sender behind a broker. */
interface Peer {
  /** The thread that everything else here is for. */
  EventLoop thread();

  /** Runs this peer's work on that thread, in turn with that of others. Any thread may call it. */
  default Executor lane() {
    return thread();
  }

  /** Whether streams may send more. They are woken when that becomes so. */
  boolean isWritable();

  /**
   * Sends a response.
   *
   * @throws RpcException if it is too large for a frame
   */
  void send(Message response);

  /**
   * The call will last.
   *
   * @throws RpcException if there is no room for it
   */
  void beganStreaming(Call call);

  void ended(Call call);

  /**
   * Whether a call of some topics awaits its first answer. Behind a broker, none is that we must
   * wait for.
   */
  default boolean isCalling(Pattern topics) {
    return false;
  }

  /** Only a client's own connection has one. Behind a broker, the broker publishes events. */
  default Pulse pulse() {
    throw new RpcException(Errno.ENOSYS, "subscribe to events at the broker");
  }

  /** This peer's calls that a {@code -cancel} of a matchtag may mean. */
  List<Call> calls(int matchtag);
}
