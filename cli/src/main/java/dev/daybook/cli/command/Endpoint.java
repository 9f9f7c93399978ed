package dev.daybook.cli.command;

import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.ConnectionException;
import dev.daybook.statemachine.format.FormatException;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Where a command's backend is: at its own socket, or behind the broker of a Flux instance.
 *
 * @param socket the backend's or the broker's
 */
public record Endpoint(Path socket) {
  private static final String LOCAL = "local://";
  private static final Path SYSTEM_INSTANCE = Path.of("/run/flux/local");

  /** With no state directory named: the usual one if it has a backend, and otherwise Flux. */
  static Endpoint find(StateDirectory usual, String fluxUri) {
    Endpoint own = new Endpoint(usual.socket());
    if ((fluxUri.isEmpty() && !Files.exists(SYSTEM_INSTANCE)) || own.isListening()) {
      return own;
    }
    if (!fluxUri.isEmpty() && !fluxUri.startsWith(LOCAL + "/")) {
      throw new UsageException(
          "FLUX_URI is "
              + FormatException.quote(fluxUri)
              + ", and only local:// can be used; run this under flux proxy");
    }
    return new Endpoint(
        fluxUri.isEmpty() ? SYSTEM_INSTANCE : Path.of(fluxUri.substring(LOCAL.length())));
  }

  /** FLUX_URI may name a backend's own socket, as it does in a standalone backend's jobs. */
  public boolean isBroker() {
    return !directory().socket().equals(socket);
  }

  /** Only if it is not a broker's. */
  public StateDirectory directory() {
    return new StateDirectory(socket.resolveSibling(""));
  }

  Client connect() {
    if (!isBroker()) {
      return Client.connect(socket);
    }
    try {
      return Client.connectThrough(socket);
    } catch (ConnectionException e) {
      throw new ConnectionException(
          "no Flux broker answers at " + socket + "; check FLUX_URI, or give --state", e);
    }
  }

  /**
   * Whether anything accepts connections there. It waits for no greeting, so a hung backend cannot
   * hang the command.
   */
  public boolean isListening() {
    try {
      SocketChannel.open(UnixDomainSocketAddress.of(socket)).close();
      return true;
    } catch (IOException e) {
      // A socket that is only closed to this user says nothing of the backend.
      return Files.exists(socket) && !Files.isWritable(socket);
    }
  }

  /** Flux takes an unsigned job only from the instance's owner, whose socket this is. */
  public boolean needsSignatureOf(long userid) {
    try {
      return (isBroker() || Files.exists(directory().relay()))
          && Integer.toUnsignedLong((Integer) Files.getAttribute(socket, "unix:uid")) != userid;
    } catch (IOException noSocket) {
      return false; // Connecting will say so.
    }
  }
}
