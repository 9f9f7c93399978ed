package dev.daybook.backend.server;

import dev.daybook.backend.protocol.Errno;
import dev.daybook.backend.protocol.Frames;
import dev.daybook.backend.protocol.Message;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;

/**
 * Writes messages. Those of one turn of the channel's thread leave in one write. For that thread.
 */
public final class Outbox {
  private final Channel channel;
  private boolean flushIsDue;

  public Outbox(Channel channel) {
    this.channel = channel;
  }

  /**
   * Does nothing once the channel has closed.
   *
   * @throws RpcException if the message is too large for a frame
   */
  @SuppressWarnings("FutureReturnValueIgnored") // A void promise reports to exceptionCaught.
  public void send(Message message) {
    if (!channel.isActive()) {
      return;
    }
    byte[] frame = Frames.encode(message);
    if (frame.length > Frames.MAX_BYTES) {
      throw new RpcException(
          Errno.EOVERFLOW,
          message.isRequest()
              ? "the request is over the limit of 16 MiB"
              : "the response is over the limit of 16 MiB; ask for less at a time");
    }
    channel.write(Unpooled.wrappedBuffer(frame), channel.voidPromise());
    if (!flushIsDue) {
      flushIsDue = true;
      channel.eventLoop().execute(this::flush);
    }
  }

  private void flush() {
    flushIsDue = false;
    channel.flush();
  }

  Channel channel() {
    return channel;
  }
}
