package dev.daybook.backend.monitor.http;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.nio.channels.spi.SelectorProvider;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** Listens from before recovery begins, so that a probe can tell recovering from dead. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed close only ends that connection.
public final class HttpServer implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 128;
  private static final int MAX_LINE_BYTES = 4096;
  private static final int MAX_HEADER_BYTES = 8192;

  private final EventLoopGroup thread =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("http", true), NioIoHandler.newFactory());
  private final AtomicReference<MonitoringRoutes> monitored = new AtomicReference<>();
  private final Channel listener;
  private int connections;

  public HttpServer(InetSocketAddress address) throws IOException {
    SocketProtocolFamily family =
        address.getAddress() instanceof Inet4Address
            ? SocketProtocolFamily.INET
            : SocketProtocolFamily.INET6;
    ChannelFuture bound =
        new ServerBootstrap()
            .group(thread)
            .channelFactory(() -> new NioServerSocketChannel(SelectorProvider.provider(), family))
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    admit(channel);
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      thread.shutdownGracefully(0, 1, TimeUnit.SECONDS);
      throw new IOException(
          "cannot listen on " + ListenAddress.url(address) + ": " + bound.cause().getMessage(),
          bound.cause());
    }
    listener = bound.channel();
  }

  /** With the port that was chosen, if 0 was asked for. */
  public String url() {
    return ListenAddress.url((InetSocketAddress) listener.localAddress());
  }

  /** Until this is called, every route answers that it is recovering. */
  public void serve(MonitoringRoutes ready) {
    monitored.set(ready);
  }

  private void admit(Channel channel) {
    if (connections >= MAX_CONNECTIONS) {
      channel.close();
      return;
    }
    connections++;
    channel.closeFuture().addListener(closed -> connections--);
    HttpDecoderConfig limits =
        new HttpDecoderConfig()
            .setMaxInitialLineLength(MAX_LINE_BYTES)
            .setMaxHeaderSize(MAX_HEADER_BYTES);
    channel.pipeline().addLast(new HttpServerCodec(limits), new HttpExchange(channel, monitored));
  }

  @Override
  public void close() {
    listener.close().awaitUninterruptibly();
    thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
