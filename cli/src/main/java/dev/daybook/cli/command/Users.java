package dev.daybook.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.statemachine.format.FormatException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** User names and ids, from getent so that a site's LDAP is asked too. For one thread. */
public final class Users {
  private final Map<Long, String> names = new HashMap<>();

  /** A user's name, or the number if there is no such user here. */
  public String name(long userid) {
    return names.computeIfAbsent(
        userid,
        id -> {
          List<String> entry = lookUp(id.toString());
          return entry.size() < 3 ? id.toString() : entry.get(0);
        });
  }

  /** The id of a user who was given by name or by number. */
  public static long id(String user) {
    if (user.matches("[0-9]{1,10}")) {
      return Long.parseLong(user);
    }
    List<String> entry = lookUp(user);
    if (entry.size() < 3) {
      throw new UsageException(
          "--user: no user " + FormatException.quote(user) + "; give a name or a user id");
    }
    return Long.parseLong(entry.get(2));
  }

  /** The fields of a passwd entry, or fewer if there is none. */
  private static List<String> lookUp(String key) {
    var getent = new ProcessBuilder("getent", "passwd", "--", key);
    try (InputStream entry = getent.start().getInputStream()) {
      return List.of(new String(entry.readAllBytes(), UTF_8).split(":", -1));
    } catch (IOException e) {
      return List.of();
    }
  }
}
