package dev.daybook.backend.attached.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.attached.relay.RelayProtocol;
import dev.daybook.backend.rpc.Accounts;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.MessageWriter;
import dev.daybook.backend.rpc.Router;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.Json;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The daemon's connection to its broker, by way of the relay. Once that is lost, requests fail with
 * ECONNRESET. Closing it leaves the relay, and all that is unanswered, for the next daemon.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Failures reach the caller, or end the link.
public final class BrokerLink implements Broker, AutoCloseable {
  private static final DateTimeFormatter LOG_TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSX", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private final EventLoopGroup thread =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("broker", true), EpollIoHandler.newFactory());
  private final Channel channel = new EpollDomainSocketChannel();
  private final MessageWriter outbox = new MessageWriter(channel);
  private final PendingRpcs rpcs = new PendingRpcs(outbox);
  private final RelayInbox inbox = new RelayInbox(channel, outbox, rpcs);
  private final AtomicLong forwardedBytes = new AtomicLong();
  private final RelayGreeting relay;

  private BrokerLink(RelayLauncher launcher) throws IOException {
    channel.pipeline().addLast(inbox);
    thread.register(channel).awaitUninterruptibly();
    channel
        .connect(new DomainSocketAddress(launcher.socket().toString()))
        .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    try {
      relay = RelayGreeting.of(awaitHello(launcher), launcher.brokerSocket());
    } catch (IOException e) {
      close();
      throw e;
    }
    int matchtagBase = relay.matchtagBase();
    run(() -> rpcs.useMatchtagsAbove(matchtagBase));
    post(Message.control(RelayProtocol.ATTACH, List.of()));
  }

  /** Finds the state directory's relay, or starts one. The caller holds the directory's lock. */
  public static BrokerLink open(StateDirectory dir, Path brokerSocket) throws IOException {
    return open(new RelayLauncher(dir, brokerSocket));
  }

  static BrokerLink open(RelayLauncher launcher) throws IOException {
    launcher.awaitRelay();
    try {
      return new BrokerLink(launcher);
    } catch (EOFException e) {
      // The relay belonged to an earlier broker and was exiting, so wait for a new one.
      launcher.awaitRelay();
      return new BrokerLink(launcher);
    }
  }

  private Message awaitHello(RelayLauncher launcher) throws IOException {
    try {
      return inbox.hello.orTimeout(RelayLauncher.PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    } catch (CancellationException e) {
      throw new EOFException("the relay has ended; see " + launcher.log());
    } catch (CompletionException e) {
      throw new IOException("the relay does not answer; see " + launcher.log(), e);
    }
  }

  /** The relay's process id. */
  long relayPid() {
    return relay.pid();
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
  public void sendUntagged(String topic, JsonNode body) {
    post(Message.request(topic, body, 0, false));
  }

  @Override
  public void log(boolean isError, String line) {
    // RFC 5424 as Flux has it: the severity is in the high bits, and the rank stands for the host.
    String entry =
        "<%d>1 %s 0 job-manager %d - - %s"
            .formatted(
                (isError ? 3 : 6) << 3,
                LOG_TIME.format(Instant.now()),
                ProcessHandle.current().pid(),
                line);
    post(Message.rawNotice("log.append", entry.getBytes(UTF_8)));
  }

  @Override
  public void endOrphanedStreams() {
    post(Message.control(RelayProtocol.END_ORPHANS, List.of()));
  }

  private void post(Message request) {
    run(() -> outbox.send(request));
  }

  @Override
  public void onUntagged(Function<Message, CompletableFuture<?>> handler) {
    run(() -> inbox.onUntagged(handler));
  }

  @Override
  public CompletableFuture<?> serve(String service, Router router) {
    run(() -> inbox.serve(service, router));
    return call("service.add", Json.object().put("service", service));
  }

  @Override
  public Accounts accounts() {
    return inbox.accounts();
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
    return relay.resumed();
  }

  @Override
  public CompletableFuture<?> lost() {
    return inbox.lost.copy();
  }

  @Override
  public void close() {
    run(
        () -> {
          outbox.flush();
          channel.close();
        });
    thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  /** Always queues, so that messages leave in the order of their calls. False once closed. */
  private boolean run(Runnable work) {
    try {
      thread.execute(() -> RelayInbox.guarded(work));
      return true;
    } catch (RejectedExecutionException e) {
      return false;
    }
  }
}
