package dev.daybook.backend.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.protocol.Errno;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.config.AccessConfig;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Accepts clients on a Unix socket. Identity is the peer's, as the kernel gives it. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close only ends that connection.
public final class SocketServer implements AutoCloseable {

  /** Counted apart from the guests', so that the owner can always get in. */
  private static final int MAX_OWNER_CONNECTIONS = 4096;

  private static final int MAX_GUESTS_CONNECTIONS = 8192;
  private static final int MAX_CONNECTIONS_PER_GUEST = 512;

  /** A guest who is connected. */
  private static final class Guest {
    final ClientQuota share;
    int connections;

    Guest(ClientQuota share) {
      this.share = share;
    }
  }

  /** The size of {@code sun_path}, less its terminator. */
  private static final int MAX_PATH_BYTES = 107;

  private final EventLoopGroup thread =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("socket", true), EpollIoHandler.newFactory());
  private final Accounts accounts = new Accounts();
  private final Router router;
  private final long owner;
  private final Path socket;
  private volatile AccessConfig access;
  private final Channel listener;
  private final Map<Long, Guest> guests = new HashMap<>();
  private int ownerConnections;
  private int guestsConnections;

  /** The caller holds the state directory's lock, so a socket that is there already is stale. */
  public SocketServer(Path socket, long owner, AccessConfig access, Router router)
      throws IOException {
    this.socket = socket;
    this.access = access;
    this.router = router;
    this.owner = owner;
    Files.deleteIfExists(socket);
    ChannelFuture bound =
        new ServerBootstrap()
            .group(thread)
            .channel(EpollServerDomainSocketChannel.class)
            .childHandler(
                new ChannelInitializer<EpollDomainSocketChannel>() {
                  @Override
                  protected void initChannel(EpollDomainSocketChannel channel) throws IOException {
                    admit(channel);
                  }
                })
            .bind(new DomainSocketAddress(socket.toString()))
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      thread.shutdownGracefully();
      throw new IOException(
          "cannot listen on " + socket + ": " + bound.cause().getMessage(), bound.cause());
    }
    this.listener = bound.channel();
    try {
      setAccess(access);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /** Decides who may connect from now on. Those who are connected stay. */
  public void setAccess(AccessConfig newAccess) throws IOException {
    access = newAccess;
    String mode = newAccess.allowsGuests() ? "rw-rw-rw-" : "rw-------";
    Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString(mode));
  }

  public static void checkPath(Path socket) throws IOException {
    if (socket.toString().getBytes(UTF_8).length > MAX_PATH_BYTES) {
      throw new IOException(
          socket
              + " is longer than the "
              + MAX_PATH_BYTES
              + " bytes that a socket's path may have; choose a shorter state directory");
    }
  }

  /** The first byte admits the client, or is the errno that says why not. */
  private void admit(EpollDomainSocketChannel channel) throws IOException {
    long userid = Integer.toUnsignedLong(channel.peerCredentials().uid());
    boolean isOwner = userid == owner || (userid == 0 && access.rootIsOwner());
    int verdict = verdict(userid, isOwner);
    if (verdict != 0) {
      greet(channel, verdict).addListener(ChannelFutureListener.CLOSE);
      return;
    }
    ClientQuota share = enter(userid, isOwner, channel);
    channel.config().setAutoRead(false);
    accounts
        .of(userid)
        .thenAcceptAsync(
            account -> serve(channel, new Caller(userid, isOwner, account), share),
            channel.eventLoop());
  }

  private int verdict(long userid, boolean isOwner) {
    if (isOwner) {
      return ownerConnections < MAX_OWNER_CONNECTIONS ? 0 : Errno.EAGAIN;
    }
    if (!access.allowsGuests()) {
      return Errno.EPERM;
    }
    Guest guest = guests.get(userid);
    boolean full =
        guestsConnections >= MAX_GUESTS_CONNECTIONS
            || (guest != null && guest.connections >= MAX_CONNECTIONS_PER_GUEST);
    return full ? Errno.EAGAIN : 0;
  }

  private ClientQuota enter(long userid, boolean isOwner, Channel channel) {
    if (isOwner) {
      ownerConnections++;
      return new ClientQuota(channel.eventLoop(), true);
    }
    Guest guest =
        guests.computeIfAbsent(
            userid, unused -> new Guest(new ClientQuota(channel.eventLoop(), false)));
    guest.connections++;
    guestsConnections++;
    return guest.share;
  }

  private void leave(Caller peer) {
    if (peer.isOwner()) {
      ownerConnections--;
    } else {
      guestsConnections--;
      guests.computeIfPresent(
          peer.userid(), (userid, guest) -> --guest.connections == 0 ? null : guest);
    }
  }

  private void serve(Channel channel, Caller peer, ClientQuota share) {
    if (!channel.isActive()) {
      leave(peer);
      return;
    }
    channel
        .pipeline()
        .addLast(
            new ClientConnection(
                channel, router, new Credentials(peer, accounts), share, () -> leave(peer)));
    greet(channel, 0);
    channel.config().setAutoRead(true);
  }

  private static ChannelFuture greet(Channel channel, int verdict) {
    return channel.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {(byte) verdict}));
  }

  @Override
  public void close() {
    listener.close().awaitUninterruptibly();
    thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    accounts.close();
  }
}
