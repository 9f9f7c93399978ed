package dev.daybook.backend.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.backend.protocol.Errno;
import dev.daybook.scheduler.command.Caller;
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
import java.util.concurrent.TimeUnit;

/** Accepts clients on a Unix socket. Identity is the peer's, as the kernel gives it. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close only ends that connection.
public final class SocketServer implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 4096;

  /** The size of {@code sun_path}, less its terminator. */
  private static final int MAX_PATH_BYTES = 107;

  private final EventLoopGroup thread =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("socket", true), EpollIoHandler.newFactory());
  private final Accounts accounts = new Accounts();
  private final Router router;
  private final long owner;
  private final Channel listener;
  private int connections;

  /** The caller holds the state directory's lock, so a socket that is there already is stale. */
  public SocketServer(Path socket, long owner, Router router) throws IOException {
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
    int verdict = userid != owner ? Errno.EPERM : connections >= MAX_CONNECTIONS ? Errno.EAGAIN : 0;
    if (verdict != 0) {
      greet(channel, verdict).addListener(ChannelFutureListener.CLOSE);
      return;
    }
    connections++;
    channel.closeFuture().addListener(closed -> connections--);
    channel.config().setAutoRead(false);
    accounts
        .of(userid)
        .thenAcceptAsync(
            account -> serve(channel, new Caller(userid, userid == owner, account)),
            channel.eventLoop());
  }

  private void serve(Channel channel, Caller peer) {
    channel.pipeline().addLast(new Connection(channel, router, peer));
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
