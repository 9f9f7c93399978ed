package dev.daybook.backend.rpc;

import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.Message;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import org.jspecify.annotations.Nullable;

/**
 * Writes messages. Those of one turn of the channel's thread leave in one write. For that thread.
 */
public final class MessageWriter {
  /** The channel takes longer over a buffer than over a small message, so they are joined. */
  private static final int JOINED_BYTES = 8 << 10;

  private final Channel channel;
  private boolean flushIsDue;
  private @Nullable ByteBuf joined;

  public MessageWriter(Channel channel) {
    this.channel = channel;
  }

  /**
   * Does nothing once the channel has closed.
   *
   * @throws RpcException if the message is too large for a frame
   */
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
    if (joined != null && joined.writableBytes() < frame.length) {
      handOver();
    }
    if (joined == null) {
      joined = channel.alloc().ioBuffer(Math.max(JOINED_BYTES, frame.length));
    }
    if (!joined.writeBytes(frame).isWritable()) {
      handOver();
    }
    if (!flushIsDue) {
      flushIsDue = true;
      channel.eventLoop().execute(this::flush);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A void promise reports to exceptionCaught.
  private void handOver() {
    ByteBuf bytes = joined;
    joined = null;
    if (bytes != null) {
      channel.write(bytes, channel.voidPromise());
    }
  }

  /** Sends what is gathered now, as before a close. */
  public void flush() {
    flushIsDue = false;
    handOver();
    channel.flush();
  }

  Channel channel() {
    return channel;
  }
}
