package dev.daybook.backend.monitor.http;

import dev.daybook.statemachine.format.FormatException;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.regex.Pattern;

/** Where to listen, as a user types it. A bare port means loopback. */
public final class ListenAddress {
  private static final Pattern TEXT =
      Pattern.compile("(?:(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]*)):)?(\\d{1,5})");
  private static final int MAX_PORT = 65_535;

  private ListenAddress() {}

  public static InetSocketAddress parse(String text) {
    var parts = TEXT.matcher(text);
    if (!parts.matches() || Integer.parseInt(parts.group(3)) > MAX_PORT) {
      throw new FormatException(FormatException.quote(text) + " is not PORT or HOST:PORT");
    }
    int port = Integer.parseInt(parts.group(3));
    String host =
        Objects.requireNonNullElse(parts.group(1), Objects.requireNonNullElse(parts.group(2), ""));
    InetSocketAddress address =
        host.isEmpty()
            ? new InetSocketAddress(InetAddress.getLoopbackAddress(), port)
            : new InetSocketAddress(host, port);
    if (address.isUnresolved()) {
      throw new FormatException(FormatException.quote(host) + " is not a known host");
    }
    return address;
  }

  static String url(InetSocketAddress address) {
    return "http://"
        + NetUtil.toSocketAddressString(address.getAddress().getHostAddress(), address.getPort());
  }
}
