package dev.daybook.testing;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** Ports for servers that must be told theirs beforehand. */
public final class FreePorts {
  /** Below those that the kernel gives to clients, so none is taken while its server is stopped. */
  private static final AtomicInteger NEXT =
      new AtomicInteger(10_000 + new Random().nextInt(20_000));

  private FreePorts() {}

  public static int next() throws IOException {
    try (ServerSocket socket =
        new ServerSocket(NEXT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (BindException taken) {
      return next();
    }
  }
}
