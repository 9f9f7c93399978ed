package dev.daybook.backend.server;

import dev.daybook.backend.protocol.Errno;
import dev.daybook.backend.protocol.Frames;
import dev.daybook.backend.protocol.Message;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.statemachine.format.FormatException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client. When it has too much in flight, or does not read its responses, the connection stops
 * reading from it, and the socket pushes back.
 */
final class Connection extends ByteToMessageDecoder implements Peer {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

  private static final int MAX_IN_FLIGHT = 1024;
  private static final int MAX_IN_FLIGHT_BYTES = Frames.MAX_BYTES;
  private static final int MAX_STREAMS = 65_536;

  private final Channel channel;
  private final Outbox outbox;
  private final Router router;
  private final Caller peer;
  private final Set<Call> inFlight = new HashSet<>();
  private final Map<Integer, Call> streams = new HashMap<>();
  private long inFlightBytes;

  Connection(Channel channel, Router router, Caller peer) {
    this.channel = channel;
    this.outbox = new Outbox(channel);
    this.router = router;
    this.peer = peer;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    try {
      int length = Frames.length(in.nioBuffer());
      if (length >= 0 && length <= in.readableBytes()) {
        byte[] frame = new byte[length];
        in.readBytes(frame);
        serve(Frames.decode(ByteBuffer.wrap(frame)));
      }
    } catch (FormatException e) {
      // After a bad frame there is no telling where the next one starts.
      in.skipBytes(in.readableBytes());
      exceptionCaught(context, e);
    }
  }

  private void serve(Message message) {
    if (message.isRequest()) {
      Call call = new Call(this, message, peer);
      inFlight.add(call);
      inFlightBytes += call.bytes();
      call.guarded(() -> router.route(message.topic(), call));
      regulate();
    }
  }

  @Override
  public EventLoop thread() {
    return channel.eventLoop();
  }

  @Override
  public boolean isWritable() {
    return channel.isWritable();
  }

  @Override
  public void send(Message response) {
    outbox.send(response);
  }

  /** A stream may last for days, so it has a limit of its own. */
  @Override
  public void beganStreaming(Call call) {
    if (streams.size() >= MAX_STREAMS) {
      throw new RpcException(
          Errno.EAGAIN, "more than " + MAX_STREAMS + " streams on one connection");
    }
    if (streams.putIfAbsent(call.matchtag(), call) != null) {
      throw new RpcException(
          Errno.EPROTO, "matchtag " + call.matchtag() + " is in use by another stream");
    }
    landed(call);
  }

  @Override
  public void ended(Call call) {
    streams.remove(call.matchtag(), call);
    landed(call);
  }

  @Override
  public List<Call> calls(int matchtag) {
    Call stream = streams.get(matchtag);
    return stream != null
        ? List.of(stream)
        : inFlight.stream().filter(call -> call.matchtag() == matchtag).toList();
  }

  private void landed(Call call) {
    if (inFlight.remove(call)) {
      inFlightBytes -= call.bytes();
      regulate();
    }
  }

  private void regulate() {
    channel
        .config()
        .setAutoRead(
            inFlight.size() < MAX_IN_FLIGHT
                && inFlightBytes < MAX_IN_FLIGHT_BYTES
                && channel.isWritable());
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    // The decoder's own method would ask for more even while reading is turned off.
    discardSomeReadBytes();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    regulate();
    if (channel.isWritable()) {
      streams.values().forEach(Call::wake);
    }
  }

  @Override
  protected void handlerRemoved0(ChannelHandlerContext context) {
    inFlight.forEach(Call::cancel);
    List.copyOf(streams.values()).forEach(Call::cancel);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // There is nothing to do if closing fails.
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (!(cause instanceof IOException)) {
      LOG.warn("Dropped a client of user {}: {}", peer.userid(), cause.getMessage());
    }
    channel.close();
  }
}
