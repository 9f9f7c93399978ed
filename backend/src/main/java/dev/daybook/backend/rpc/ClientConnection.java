package dev.daybook.backend.rpc;

import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.Message;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.statemachine.format.FormatException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's socket. A request is charged to the client's {@link ClientQuota} before it is read.
 * When that has no room, or responses are not being read, reading stops and the socket pushes back.
 */
final class ClientConnection extends ChannelInboundHandlerAdapter implements Peer {
  private static final Logger LOG = LoggerFactory.getLogger(ClientConnection.class);

  /** So much is read without being charged. */
  private static final int READ_AHEAD_BYTES = 64 << 10;

  private record Streaming(Call call, int bytes) {}

  private final Channel channel;
  private final MessageWriter outbox;
  private final Router router;
  private final Credentials credentials;
  private final ClientQuota share;
  private final Runnable onGone;
  private final Runnable resume = this::resume;
  private final Pulse pulse = new Pulse(this);

  /** With the bytes that each is charged. */
  private final Map<Call, Integer> inFlight = new HashMap<>();

  private final Map<Integer, Streaming> streams = new HashMap<>();
  private ByteBuf unread = Unpooled.EMPTY_BUFFER;

  /** The length of the next frame, once it has been charged. */
  private int charged;

  /** Whether the next frame is in hand: its task is in the lane, or its user is being looked up. */
  private boolean busy;

  private boolean closed;
  private boolean gone;

  /** {@code onGone} runs once the socket has closed and its requests have been served. */
  ClientConnection(
      Channel channel, Router router, Credentials credentials, ClientQuota share, Runnable onGone) {
    this.channel = channel;
    this.outbox = new MessageWriter(channel);
    this.router = router;
    this.credentials = credentials;
    this.share = share;
    this.onGone = onGone;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    unread =
        ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(channel.alloc(), unread, (ByteBuf) bytes);
    resume();
  }

  /** Does whatever has become possible. */
  private void resume() {
    if (!busy && !gone) {
      try {
        advance();
      } catch (FormatException e) {
        drop(e);
      }
    }
    if (!closed) {
      channel.config().setAutoRead(unread.readableBytes() < Math.max(READ_AHEAD_BYTES, charged));
    }
  }

  private void advance() {
    int length = Frames.length(unread.nioBuffer());
    boolean whole = length >= 0 && length <= unread.readableBytes();
    if (closed && !whole) {
      leave();
    } else if (length >= 0 && (closed || channel.isWritable()) && charge(length) && whole) {
      busy = true;
      share.lane().execute(this::takeFrame);
    }
  }

  /**
   * One small request is always let in, so a guest's busy connection does not stop their others.
   */
  private boolean charge(int length) {
    if (charged == 0
        && (share.hasRoomFor(length) || (inFlight.isEmpty() && length <= READ_AHEAD_BYTES))) {
      share.addRequest(length);
      charged = length;
    } else if (charged == 0 && inFlight.isEmpty()) {
      share.awaitRoom(resume);
    }
    return charged != 0;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Credentials never fail.
  private void takeFrame() {
    try {
      Message message = Frames.decode(unread.nioBuffer(unread.readerIndex(), charged));
      discard(charged);
      CompletableFuture<Caller> caller = credentials.of(message);
      if (caller.isDone()) {
        serve(message, caller.join());
      } else {
        caller.thenAcceptAsync(known -> serve(message, known), share.lane());
      }
    } catch (FormatException e) {
      busy = false;
      drop(e);
    }
  }

  private void discard(int bytes) {
    unread.skipBytes(bytes);
    if (bytes > READ_AHEAD_BYTES || !unread.isReadable()) {
      keepOnly(unread.isReadable() ? unread.copy() : Unpooled.EMPTY_BUFFER);
    } else {
      unread.discardSomeReadBytes();
    }
  }

  private void serve(Message message, Caller caller) {
    int bytes = charged;
    charged = 0;
    if (message.isRequest()) {
      Call call = new Call(this, message, caller, null);
      inFlight.put(call, bytes);
      if (closed) {
        call.cancel();
      }
      call.guarded(() -> router.route(message.topic(), call));
    } else {
      share.removeRequest(bytes);
    }
    busy = false;
    resume();
  }

  /** After a bad frame there is no telling where the next one starts. */
  private void drop(FormatException why) {
    keepOnly(Unpooled.EMPTY_BUFFER);
    fail(why);
    hangUp();
  }

  private void keepOnly(ByteBuf rest) {
    unread.release();
    unread = rest;
  }

  /**
   * A client that has left is counted until its work is done, or leaving would reset its limits.
   */
  private void leave() {
    keepOnly(Unpooled.EMPTY_BUFFER);
    if (inFlight.isEmpty()) {
      gone = true;
      pulse.stop();
      if (charged != 0) {
        share.removeRequest(charged);
      }
      onGone.run();
    }
  }

  @Override
  public EventLoop thread() {
    return channel.eventLoop();
  }

  @Override
  public Executor lane() {
    return share.lane();
  }

  @Override
  public boolean isCalling(Pattern topics) {
    return inFlight.keySet().stream().anyMatch(call -> topics.matcher(call.topic()).matches());
  }

  @Override
  public Pulse pulse() {
    return pulse;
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
    if (streams.containsKey(call.matchtag())) {
      throw new RpcException(
          Errno.EPROTO, "matchtag " + call.matchtag() + " is in use by another stream");
    }
    int bytes = inFlight.getOrDefault(call, 0);
    share.addStream(bytes);
    streams.put(call.matchtag(), new Streaming(call, bytes));
    landed(call);
  }

  @Override
  public void ended(Call call) {
    Streaming stream = streams.get(call.matchtag());
    if (stream != null && stream.call().equals(call)) {
      streams.remove(call.matchtag());
      share.removeStream(stream.bytes());
    }
    landed(call);
  }

  @Override
  public List<Call> calls(int matchtag) {
    Streaming stream = streams.get(matchtag);
    return stream != null
        ? List.of(stream.call())
        : inFlight.keySet().stream().filter(call -> call.matchtag() == matchtag).toList();
  }

  private void landed(Call call) {
    Integer bytes = inFlight.remove(call);
    if (bytes != null) {
      share.removeRequest(bytes);
      resume();
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    share.lane().changed(channel);
    if (channel.isWritable()) {
      streams.values().forEach(stream -> stream.call().wake());
      resume();
    }
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    hangUp();
  }

  /** Whole requests that the client sent before it left are still served. */
  private void hangUp() {
    closed = true;
    share.lane().changed(channel);
    List.copyOf(inFlight.keySet()).forEach(Call::cancel);
    List.copyOf(streams.values()).forEach(stream -> stream.call().cancel());
    resume();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    fail(cause);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // There is nothing to do if closing fails.
  private void fail(Throwable cause) {
    if (!(cause instanceof IOException)) {
      LOG.warn("Dropped a client of user {}: {}", credentials.peerUserid(), cause.getMessage());
    }
    channel.close();
  }
}
