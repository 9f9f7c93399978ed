package dev.daybook.replication;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.protocol.RaftPeer;

/** A member's name, and where it listens. */
public record MemberAddress(String name, String host, int port) {
  private static final Pattern FORM =
      Pattern.compile(
          "\\s*([A-Za-z0-9][\\w.-]{0,62})\\s*=\\s*([\\w.-]{1,253}|\\[[\\p{XDigit}:.]+]):(\\d{1,5})\\s*");

  /** Throws IllegalArgumentException unless it is NAME=HOST:PORT. */
  public static MemberAddress parse(String text) {
    Matcher parts = FORM.matcher(text);
    int port = parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException(
          "a member is NAME=HOST:PORT, such as login1=10.0.0.5:7070, with a name of letters and digits");
    }
    return new MemberAddress(parts.group(1), parts.group(2), port);
  }

  /** Throws IllegalArgumentException unless they make a group. */
  static void requireGroup(List<MemberAddress> members) {
    if (members.size() != 3 && members.size() != 5) {
      throw new IllegalArgumentException(
          "a group has three or five members, not " + members.size());
    }
    if (members.stream().map(MemberAddress::name).distinct().count() < members.size()) {
      throw new IllegalArgumentException("two members have the same name");
    }
    if (members.stream().map(MemberAddress::endpoint).distinct().count() < members.size()) {
      throw new IllegalArgumentException("two members have the same address");
    }
  }

  static String nameOf(RaftPeer peer) {
    String id = peer.getId().toString();
    return id.substring(0, id.lastIndexOf('-'));
  }

  String endpoint() {
    return host + ":" + port;
  }

  /** Ratis never forgets the address of an id, so a member that moves is given another id. */
  RaftPeer peer() {
    return RaftPeer.newBuilder()
        .setId(name + "-" + Integer.toHexString(endpoint().hashCode()))
        .setAddress(endpoint())
        .build();
  }

  @Override
  public String toString() {
    return name + "=" + endpoint();
  }
}
