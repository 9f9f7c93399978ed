package dev.daybook.statemachine.format;

/**
 * A node is named after its host. Where several of Flux's brokers share a host, each is a node of
 * its own, named {@code host:rank}. No host name has a colon, so the host can be read back.
 */
public final class NodeNames {
  private static final char SEPARATOR = ':';

  private NodeNames() {}

  public static String onSharedHost(String host, int rank) {
    return host + SEPARATOR + rank;
  }

  public static String hostOf(String node) {
    int end = node.lastIndexOf(SEPARATOR);
    return end < 0 ? node : node.substring(0, end);
  }
}
