package dev.daybook.backend.broker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.protocol.Errno;
import dev.daybook.backend.protocol.FrameReader;
import dev.daybook.backend.protocol.Message;
import dev.daybook.backend.server.Call;
import dev.daybook.backend.server.Outbox;
import dev.daybook.backend.server.RoutedCalls;
import dev.daybook.backend.server.Router;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.format.Json;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The daemon's connection to its broker. Once that is lost, requests fail with ECONNRESET. */
@SuppressWarnings("FutureReturnValueIgnored") // Failures reach the caller, or end the link.
public final class BrokerLink implements Broker, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BrokerLink.class);

  private final EventLoopGroup thread =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("broker", true), EpollIoHandler.newFactory());
  private final Channel channel = new EpollDomainSocketChannel();
  private final Outbox outbox = new Outbox(channel);
  private final Rpcs rpcs = new Rpcs(outbox, 0);
  private final RoutedCalls calls = new RoutedCalls(outbox, request -> {});
  private final CompletableFuture<Void> lost = new CompletableFuture<>();
  private final AtomicLong forwardedBytes = new AtomicLong();
  private final Map<String, Router> routers = new HashMap<>();
  private Function<Message, CompletableFuture<?>> untagged = response -> lost;

  private BrokerLink() {}

  public static BrokerLink open(StateDirectory dir, Path brokerSocket) throws IOException {
    BrokerLink link = new BrokerLink();
    link.channel.pipeline().addLast(link.new Inbound());
    link.thread.register(link.channel).awaitUninterruptibly();
    ChannelFuture connected =
        link.channel
            .connect(new DomainSocketAddress(brokerSocket.toString()))
            .awaitUninterruptibly();
    if (!connected.isSuccess()) {
      link.close();
      throw new IOException(
          "cannot connect to the Flux broker at " + brokerSocket, connected.cause());
    }
    return link;
  }

  @Override
  public CompletableFuture<JsonNode> call(int rank, String topic, @Nullable JsonNode body) {
    return ask(Message.request(topic, body, 0, false).toRank(rank)).thenApply(Message::result);
  }

  private CompletableFuture<Message> ask(Message request) {
    CompletableFuture<Message> response = new CompletableFuture<>();
    send(request, response::complete);
    return response;
  }

  @Override
  public void stream(
      int rank, String topic, @Nullable JsonNode body, Consumer<Message> onResponse) {
    send(Message.request(topic, body, 0, true).toRank(rank), onResponse);
  }

  private CompletableFuture<Message> send(Message request, Consumer<Message> onResponse) {
    CompletableFuture<Message> sent = new CompletableFuture<>();
    if (!run(() -> sent.complete(rpcs.send(request, onResponse)))) {
      onResponse.accept(request.error(Errno.ECONNRESET, null));
    }
    return sent;
  }

  @Override
  public void tell(String topic, @Nullable JsonNode body) {
    post(Message.notice(topic, body));
  }

  @Override
  public void sendUntagged(String topic, JsonNode body) {
    post(Message.request(topic, body, 0, false));
  }

  private void post(Message request) {
    run(() -> outbox.send(request));
  }

  @Override
  public void onUntagged(Function<Message, CompletableFuture<?>> handler) {
    run(() -> untagged = handler);
  }

  @Override
  public CompletableFuture<?> serve(String service, Router router) {
    run(() -> routers.put(service, router));
    return call("service.add", Json.object().put("service", service));
  }

  @Override
  public void forward(Call call) {
    Message request =
        call.request()
            .withRoutes(List.of())
            .from(
                call.caller().userid(),
                call.caller().isOwner() ? Message.ROLE_OWNER : Message.ROLE_USER);
    if (!request.wantsResponse()) {
      post(request);
      call.acknowledge();
    } else if (request.isStreaming()) {
      CompletableFuture<Void> closed = new CompletableFuture<>();
      ForwardedStream responses =
          new ForwardedStream(call, forwardedBytes, () -> closed.complete(null));
      send(request, responses::add)
          .thenAcceptBoth(closed, (sent, unused) -> run(() -> rpcs.cancel(sent)));
      call.stream(responses);
    } else {
      call.when(
          ask(request),
          response -> {
            JsonNode body = response.result();
            if (response.payload().hasRemaining()) {
              call.reply(body);
            } else {
              call.acknowledge();
            }
          });
    }
  }

  @Override
  public boolean isResumed() {
    return false;
  }

  @Override
  public CompletableFuture<?> lost() {
    return lost.copy();
  }

  @Override
  public void close() {
    run(() -> channel.flush().close());
    thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  /** Always queues, so that messages leave in the order of their calls. False once closed. */
  private boolean run(Runnable work) {
    try {
      thread.execute(() -> guarded(work));
      return true;
    } catch (RejectedExecutionException e) {
      return false;
    }
  }

  private static void guarded(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      LOG.warn("Could not handle a message of the Flux broker's", e);
    }
  }

  private final class Inbound extends SimpleChannelInboundHandler<ByteBuf>
      implements FrameReader.Listener {
    private final FrameReader reader = new FrameReader(this);
    private boolean admitted;

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) throws IOException {
      if (!admitted && bytes.readByte() != 0) {
        throw new IOException("the Flux broker refused the connection");
      }
      admitted = true;
      reader.read(bytes.nioBuffer());
    }

    @Override
    public void received(Message message) {
      guarded(() -> dispatch(message));
    }

    private void dispatch(Message message) {
      if (message.isRequest()) {
        calls.serve(message, null, routers.getOrDefault(message.service(), new Router()));
      } else if (message.isResponse() && message.matchtag() == 0) {
        var unused = untagged.apply(message);
      } else if (message.isResponse()) {
        rpcs.answered(message);
      }
    }

    @Override
    public void unreadable(Message remains, int errnum, String why) {
      if (remains.wantsResponse()) {
        outbox.send(remains.error(errnum, why));
      } else if (remains.isResponse()) {
        received(remains.error(errnum, why));
      }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
      if (channel.isWritable()) {
        calls.wakeStreams();
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      lost.complete(null);
      calls.close();
      rpcs.close(BrokerLink::guarded);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      LOG.warn("Lost the connection to the Flux broker: {}", cause.getMessage());
      channel.close();
    }
  }
}
