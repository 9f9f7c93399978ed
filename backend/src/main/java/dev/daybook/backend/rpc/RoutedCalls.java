package dev.daybook.backend.rpc;

import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.config.Account;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Serves the requests that a broker passes on. The broker vouches for the user in each header. Many
 * senders share its connection, so none is pushed back: the relay limits what each has in flight.
 * For the channel's thread.
 */
public final class RoutedCalls implements AutoCloseable {
  /** Guests are refused while the broker has this much of our answers left to read. */
  private static final long MAX_UNREAD_BYTES = 64 << 20;

  private record Waiting(
      Message request,
      @Nullable Message lastSent,
      Router router,
      CompletableFuture<Account> account) {}

  private final MessageWriter outbox;
  private final Channel channel;
  private final Consumer<Message> onSettled;
  private final Accounts accounts = new Accounts();

  private final Map<String, Sender> senders = new HashMap<>();

  /** {@code onSettled} is told of each request that needs nothing more, after its last response. */
  public RoutedCalls(MessageWriter outbox, Consumer<Message> onSettled) {
    this.outbox = outbox;
    this.channel = outbox.channel();
    this.onSettled = onSettled;
  }

  /** {@code lastSent} is where an earlier daemon left this stream, if one did. */
  public void serve(Message request, @Nullable Message lastSent, Router router) {
    boolean congested =
        !request.isOwners()
            && request.wantsResponse()
            && channel.bytesBeforeWritable() > MAX_UNREAD_BYTES;
    if (congested) {
      outbox.send(request.error(Errno.EAGAIN, "the broker is slow to take answers; try again"));
      onSettled.accept(request);
      return;
    }
    senders
        .computeIfAbsent(request.sender(), Sender::new)
        .add(new Waiting(request, lastSent, router, accounts.of(request.userid())));
  }

  public Accounts accounts() {
    return accounts;
  }

  /** The channel has become writable. */
  public void wakeStreams() {
    senders.values().forEach(sender -> sender.streams.forEach(Call::wake));
  }

  @Override
  public void close() {
    for (Sender sender : List.copyOf(senders.values())) {
      sender.waiting.clear();
      sender.all().forEach(Call::cancel);
    }
    accounts.close();
  }

  /** One client or module. Its requests wait their turn while a user's groups are looked up. */
  private final class Sender implements Peer {
    private final String route;
    private final Queue<Waiting> waiting = new ArrayDeque<>();
    private final Map<Integer, Set<Call>> calls = new HashMap<>();
    private final Set<Call> streams = new HashSet<>();

    /** A cancellation is settled only after its victims, or a restart could revive them alone. */
    private final Set<Call> victims = new HashSet<>();

    private final List<Message> unsettled = new ArrayList<>();

    Sender(String route) {
      this.route = route;
    }

    void add(Waiting next) {
      waiting.add(next);
      if (waiting.size() == 1) {
        proceed();
      }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A look-up never fails.
    private void proceed() {
      for (Waiting next = waiting.peek(); next != null; next = waiting.peek()) {
        if (!next.account().isDone()) {
          next.account().thenRunAsync(this::proceed, thread());
          return;
        }
        begin(next);
        waiting.remove();
      }
      leaveIfIdle();
    }

    private void begin(Waiting next) {
      Message request = next.request();
      Caller caller =
          new Caller(
              request.userid(), request.isOwners(), request.isAdmins(), next.account().join());
      Call call = new Call(this, request, caller, next.lastSent());
      if (request.isDisconnection()) {
        List<Call> left = all().stream().filter(other -> other.yieldsTo(caller)).toList();
        victims.addAll(left);
        left.forEach(Call::cancel);
        call.acknowledge();
      } else {
        calls.computeIfAbsent(call.matchtag(), tag -> new HashSet<>()).add(call);
        call.guarded(() -> next.router().route(request.topic(), call));
      }
    }

    List<Call> all() {
      return calls.values().stream().flatMap(Set::stream).toList();
    }

    @Override
    public List<Call> calls(int matchtag) {
      List<Call> found = List.copyOf(calls.getOrDefault(matchtag, Set.of()));
      found.stream()
          .filter(call -> call.isStreaming() && !streams.contains(call))
          .forEach(victims::add);
      return found;
    }

    @Override
    public void beganStreaming(Call call) {
      streams.add(call);
      victims.remove(call);
    }

    @Override
    public void ended(Call call) {
      calls.computeIfPresent(
          call.matchtag(), (tag, same) -> same.remove(call) && same.isEmpty() ? null : same);
      streams.remove(call);
      victims.remove(call);
      if (call.request().wantsResponse()) {
        onSettled.accept(call.request());
      } else {
        unsettled.add(call.request());
      }
      if (victims.isEmpty()) {
        unsettled.forEach(onSettled);
        unsettled.clear();
      }
      leaveIfIdle();
    }

    private void leaveIfIdle() {
      if (calls.isEmpty() && waiting.isEmpty()) {
        senders.remove(route, this);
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
  }
}
