package dev.daybook.cli.launched;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Hosts made of network namespaces on one bridge. The machine's own network is not touched. */
final class HostNetwork {
  private final RealBackend site;
  private final List<String> hosts;
  private final Map<String, Long> namespaces = new HashMap<>();

  /** It lasts until the site ends its processes. */
  HostNetwork(RealBackend site, List<String> hosts) throws Exception {
    this.site = site;
    this.hosts = hosts;
    Launched probe =
        site.launch(
            "unshare",
            "--net",
            "sh",
            "-c",
            "ip link add v0 type veth peer name v1 && nft add table ip t");
    assumeTrue(probe.exitCode() == 0, "this needs root, ip and nft: " + probe.err());
    create("switch");
    run("switch", "ip link add br0 type bridge; ip link set br0 up");
    for (String host : hosts) {
      create(host);
      run(
          "switch",
          "ip link add to-%1$s type veth peer name eth0 netns %2$d; ip link set to-%1$s master br0 up"
              .formatted(host, namespaces.get(host)));
      run(
          host,
          "ip link set lo up; ip addr add %s/24 dev eth0; ip link set eth0 up"
              .formatted(address(host)));
      run(
          host,
          "nft add table ip t; nft add chain ip t faults '{ type filter hook input priority 0; }'");
    }
  }

  private void create(String name) throws IOException {
    namespaces.put(
        name,
        site.launch("unshare", "--net", "sh", "-c", "echo made; exec sleep infinity")
            .awaitOutput("made")
            .process()
            .pid());
  }

  String address(String host) {
    return "10.78.0." + (hosts.indexOf(host) + 1);
  }

  /** What goes before a command that is to run on a host. */
  List<String> on(String host) {
    return List.of("nsenter", "--net", "--target", namespaces.get(host).toString());
  }

  /** Silently drops all that one host sends to another. */
  void dropPackets(String from, String to) throws Exception {
    run(to, "nft add rule ip t faults ip saddr " + address(from) + " drop");
  }

  /**
   * Drops one host's calls to another's port, as a firewall would. Calls the other way still work.
   */
  void dropCalls(String from, String to, int port) throws Exception {
    run(
        to,
        "nft add rule ip t faults ip saddr %s tcp dport %d drop".formatted(address(from), port));
  }

  void isolate(String host) throws Exception {
    for (String other : hosts) {
      if (!other.equals(host)) {
        dropPackets(host, other);
        dropPackets(other, host);
      }
    }
  }

  void heal() throws Exception {
    for (String host : hosts) {
      run(host, "nft flush chain ip t faults");
    }
  }

  private void run(String host, String script) throws Exception {
    site.launch(
            Stream.concat(on(host).stream(), Stream.of("sh", "-ec", script)).toArray(String[]::new))
        .result();
  }
}
