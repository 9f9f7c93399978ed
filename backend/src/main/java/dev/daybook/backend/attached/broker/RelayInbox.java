package dev.daybook.backend.attached.broker;

import dev.daybook.backend.attached.relay.RelayProtocol;
import dev.daybook.backend.rpc.Accounts;
import dev.daybook.backend.rpc.MessageWriter;
import dev.daybook.backend.rpc.RoutedCalls;
import dev.daybook.backend.rpc.Router;
import dev.daybook.protocol.FrameReader;
import dev.daybook.protocol.Message;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands out what comes from the relay, and tells it what is done with. What has no handler yet
 * waits for one; the relay's limits bound it. For the link's thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Failures are logged, or end the link.
final class RelayInbox extends SimpleChannelInboundHandler<ByteBuf>
    implements FrameReader.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(RelayInbox.class);

  private record Request(Message message, @Nullable Message lastSent) {}

  final CompletableFuture<Message> hello = new CompletableFuture<>();
  final CompletableFuture<@Nullable Void> lost = new CompletableFuture<>();

  private final Channel channel;
  private final MessageWriter outbox;
  private final PendingRpcs rpcs;
  private final RoutedCalls calls;
  private final FrameReader reader = new FrameReader(this);
  private final Map<String, Router> routers = new HashMap<>();
  private final Map<String, List<Request>> earlyRequests = new HashMap<>();
  private final Queue<Message> earlyResponses = new ArrayDeque<>();
  private @Nullable Function<Message, CompletableFuture<?>> untagged;
  private @Nullable Message lastSent;

  RelayInbox(Channel channel, MessageWriter outbox, PendingRpcs rpcs) {
    this.channel = channel;
    this.outbox = outbox;
    this.rpcs = rpcs;
    this.calls = new RoutedCalls(outbox, this::settled);
  }

  void serve(String service, Router router) {
    routers.put(service, router);
    earlyRequests.getOrDefault(service, List.of()).forEach(this::request);
    earlyRequests.remove(service);
  }

  Accounts accounts() {
    return calls.accounts();
  }

  void onUntagged(Function<Message, CompletableFuture<?>> handler) {
    untagged = handler;
    while (!earlyResponses.isEmpty()) {
      received(earlyResponses.remove());
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
    reader.read(bytes.nioBuffer());
  }

  @Override
  public void received(Message message) {
    guarded(() -> dispatch(message));
  }

  private void dispatch(Message message) {
    if (message.isRequest()) {
      Request request = new Request(message, lastSent);
      lastSent = null;
      request(request);
    } else if (message.isResponse() && message.matchtag() == 0) {
      untagged(message);
    } else if (message.isResponse()) {
      rpcs.answered(message);
    } else if (message.topic().equals(RelayProtocol.RESUME)) {
      lastSent = message;
    } else {
      hello.complete(message);
    }
  }

  private void request(Request request) {
    String service = request.message().service();
    Router router = routers.get(service);
    if (router == null) {
      earlyRequests.computeIfAbsent(service, name -> new ArrayList<>()).add(request);
    } else {
      calls.serve(request.message(), request.lastSent(), router);
    }
  }

  private void untagged(Message response) {
    if (untagged == null) {
      earlyResponses.add(response);
      return;
    }
    untagged
        .apply(response)
        .whenCompleteAsync(
            (result, failure) -> {
              if (failure == null) {
                acknowledge(response);
              } else {
                LOG.warn("A response to {} is left for the next start", response.topic(), failure);
              }
            },
            channel.eventLoop());
  }

  /** The one response to a plain request has told the relay already. */
  private void settled(Message request) {
    if (!request.wantsResponse() || request.isStreaming()) {
      acknowledge(request);
    }
  }

  private void acknowledge(Message kept) {
    outbox.send(Message.control(RelayProtocol.ACK, kept.routes().subList(0, 1)));
  }

  /** The relay's ticket has taken a message over the limit. */
  @Override
  public void unreadable(Message remains, int errnum, String why) {
    if (remains.isResponse()) {
      received(remains.error(errnum, why));
    } else if (remains.wantsResponse()) {
      outbox.send(remains.error(errnum, why));
    } else {
      acknowledge(remains);
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (channel.isWritable()) {
      calls.wakeStreams();
    }
  }

  @Override
  public void channelUnregistered(ChannelHandlerContext context) {
    hello.cancel(false);
    lost.complete(null);
    calls.close();
    rpcs.close(RelayInbox::guarded);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    LOG.warn("Lost the connection to the relay: {}", cause.getMessage());
    channel.close();
  }

  /** One handler's fault must not end the link. */
  static void guarded(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      LOG.warn("Could not handle a message to or from Flux", e);
    }
  }
}
