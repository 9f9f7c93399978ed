package dev.daybook.backend.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollDomainDatagramChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.unix.DomainDatagramPacket;
import io.netty.channel.unix.DomainSocketAddress;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** Tells systemd that a service is ready, as sd_notify(3) describes. */
public final class Systemd {
  private Systemd() {}

  /** Takes the value of NOTIFY_SOCKET, and does nothing if that is empty. */
  public static void notifyReady(String socket) throws IOException {
    if (socket.isEmpty()) {
      return;
    }
    // Java has no Unix datagram sockets of its own.
    EventLoopGroup thread = new MultiThreadIoEventLoopGroup(1, EpollIoHandler.newFactory());
    try {
      Channel channel = new EpollDomainDatagramChannel();
      // An unbound channel writes only if it counts as active from the start.
      @SuppressWarnings("deprecation")
      ChannelOption<Boolean> active = ChannelOption.DATAGRAM_CHANNEL_ACTIVE_ON_REGISTRATION;
      channel.config().setOption(active, true);
      thread.register(channel).awaitUninterruptibly();
      ChannelFuture sent =
          channel
              .writeAndFlush(
                  new DomainDatagramPacket(
                      Unpooled.copiedBuffer("READY=1", UTF_8),
                      new DomainSocketAddress(socket.replaceFirst("^@", "\0"))))
              .awaitUninterruptibly();
      if (!sent.isSuccess()) {
        throw new IOException(
            "cannot reach NOTIFY_SOCKET, " + socket + ": " + sent.cause(), sent.cause());
      }
    } finally {
      thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }
  }
}
