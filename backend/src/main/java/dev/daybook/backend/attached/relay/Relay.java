package dev.daybook.backend.attached.relay;

import dev.daybook.protocol.Errno;
import dev.daybook.protocol.FrameReader;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.FormatException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The relay's process, of one thread. It takes one daemon at a time, and reads each to its end
 * before it greets the next. It lives as long as its broker.
 */
public final class Relay {
  /** How long a daemon is given to take the broker's last words. */
  private static final long FAREWELL_MILLIS = 1000;

  /** How long requests wait for a daemon. One that is being restarted needs seconds. */
  private static final long PATIENCE_MILLIS = 60_000;

  private final Selector selector = Selector.open();
  private final UnfinishedMessages backlog;
  private long lastAttendedNanos = System.nanoTime();
  private final ServerSocketChannel listener;
  private final String brokerIdentity;
  private final RelaySocket broker;
  private final RelayRouter exchange;
  private @Nullable RelaySocket daemon;

  private Relay(
      SocketChannel toBroker, String brokerIdentity, ServerSocketChannel listener, SpillFile spill)
      throws IOException {
    this.backlog = new UnfinishedMessages(spill);
    backlog.inherit();
    this.listener = listener;
    this.brokerIdentity = brokerIdentity;
    this.broker = new RelaySocket(toBroker, selector, new FromBroker());
    this.exchange = new RelayRouter(broker::send, backlog);
  }

  /** The arguments are the relay's own socket and the broker's. */
  public static void main(String[] arguments) {
    Path socket = Path.of(arguments[0]);
    try (FileChannel lock =
        FileChannel.open(
            Path.of(socket + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      if (lock.tryLock() == null) {
        System.exit(RelayProtocol.EXIT_DUPLICATE);
      }
      loadClasses();
      serve(socket, Path.of(arguments[1]));
    } catch (IOException e) {
      log(String.valueOf(e.getMessage()));
      System.exit(1);
    }
  }

  /** An upgrade replaces the jar, so nothing may be left to load from it. */
  private static void loadClasses() {
    List.of(
            Relay.class,
            RelayProtocol.class,
            RelayRouter.class,
            UnfinishedMessages.class,
            SpillFile.class,
            OutstandingRequests.class,
            RequestQuota.class,
            RelaySocket.class,
            FrameReader.class,
            Frames.class,
            Message.class,
            Errno.class,
            FormatException.class)
        .forEach(Relay::load);
  }

  private static void load(Class<?> host) {
    try {
      for (Class<?> member : host.getNestMembers()) {
        Class.forName(member.getName()); // Also verifies it, which may load more.
      }
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void serve(Path socket, Path brokerSocket) throws IOException {
    Files.deleteIfExists(socket);
    try (SocketChannel toBroker = dial(brokerSocket);
        ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      String identity = RelayProtocol.identify(brokerSocket);
      // A later broker's socket may be given the same inode.
      SpillFile spill =
          new SpillFile(
              Path.of(socket + ".kept"), identity + Files.getLastModifiedTime(brokerSocket));
      Relay relay = new Relay(toBroker, identity, listener, spill);
      listener.bind(UnixDomainSocketAddress.of(socket));
      log("Process " + ProcessHandle.current().pid() + " relays for " + brokerSocket);
      relay.run();
      spill.discard();
      log("The broker has gone");
    } finally {
      Files.deleteIfExists(socket);
    }
  }

  private static SocketChannel dial(Path brokerSocket) throws IOException {
    try {
      SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(brokerSocket));
      ByteBuffer verdict = ByteBuffer.allocate(1);
      if (channel.read(verdict) != 1 || verdict.get(0) != 0) {
        throw new IOException("it does not admit this user");
      }
      return channel;
    } catch (IOException e) {
      throw new IOException(
          "cannot connect to the Flux broker at " + brokerSocket + ": " + e.getMessage(), e);
    }
  }

  private void run() throws IOException {
    SelectionKey accepting = listener.configureBlocking(false).register(selector, 0);
    while (!canReadBroker() || broker.read()) {
      backlog.spill();
      long patienceLeft = patienceLeft();
      if (patienceLeft <= 0) {
        exchange.giveUp();
      }
      if (daemon == null) {
        greet(listener.accept());
      } else if (!broker.isFull() && !hear(daemon)) {
        daemon.close();
        daemon = null;
        exchange.daemonLeft();
      }
      broker.flush();
      backlog.spill();
      if (daemon != null) {
        daemon.flush();
        daemon.await(!broker.isFull());
      }
      broker.await(canReadBroker());
      accepting.interestOps(daemon == null ? SelectionKey.OP_ACCEPT : 0);
      selector.select(ready -> {}, daemon == null ? Math.max(0, patienceLeft) : 0);
    }
    broker.close();
    listener.close();
    if (daemon != null) {
      do {
        daemon.flush();
        daemon.await(false);
      } while (!daemon.isFlushed() && selector.select(ready -> {}, FAREWELL_MILLIS) > 0);
    }
  }

  private long patienceLeft() {
    if (daemon != null) {
      lastAttendedNanos = System.nanoTime();
    }
    return PATIENCE_MILLIS - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastAttendedNanos);
  }

  /** Neither the broker nor a daemon ever stops reading, so a pause always ends. */
  private boolean canReadBroker() {
    return !broker.isFull() && (daemon == null || !daemon.isFull());
  }

  private void greet(@Nullable SocketChannel accepted) throws IOException {
    if (accepted != null) {
      daemon = new RelaySocket(accepted, selector, new FromDaemon());
      daemon.send(exchange.hello(brokerIdentity));
    }
  }

  /** A daemon's fault must not cost the connection to the broker. */
  private static boolean hear(RelaySocket from) {
    try {
      return from.read();
    } catch (FormatException e) {
      log("Dropped a daemon: " + e.getMessage());
      return false;
    }
  }

  @SuppressWarnings("SystemOut") // The relay does without a logging library.
  static void log(String line) {
    System.err.println(Instant.now() + " " + line);
  }

  private final class FromBroker implements FrameReader.Listener {
    @Override
    public void received(Message message) {
      exchange.fromBroker(message);
    }

    @Override
    public void unreadable(Message remains, int errnum, String why) {
      exchange.unreadable(remains, errnum, why);
    }
  }

  private final class FromDaemon implements FrameReader.Listener {
    @Override
    public void received(Message message) {
      exchange.fromDaemon(message, Objects.requireNonNull(daemon)::send);
    }

    @Override
    public void unreadable(Message remains, int errnum, String why) {
      if (remains.isResponse()) {
        received(remains.error(errnum, why));
      } else if (remains.wantsResponse()) {
        Objects.requireNonNull(daemon).send(remains.error(errnum, why));
      }
    }
  }
}
