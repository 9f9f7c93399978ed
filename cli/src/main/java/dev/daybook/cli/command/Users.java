package dev.daybook.cli.command;

import static java.util.Objects.requireNonNull;

import dev.daybook.backend.host.Passwd;
import dev.daybook.statemachine.format.FormatException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** User names and ids. For one thread. */
public final class Users {
  private final Map<Long, String> names = new HashMap<>();

  /** Looks many users up at once, which is far quicker than one at a time. */
  public Users learn(Stream<Long> userids) {
    List<Long> unknown = userids.filter(id -> !names.containsKey(id)).toList();
    Map<Long, String> found = Passwd.namesOf(unknown);
    unknown.forEach(id -> names.put(id, found.getOrDefault(id, id.toString())));
    return this;
  }

  /** A user's name, or the number if there is no such user here. */
  public String name(long userid) {
    return requireNonNull(learn(Stream.of(userid)).names.get(userid));
  }

  /** The id of a user who was given by name or by number. */
  public static long id(String user) {
    if (user.matches("[0-9]{1,10}")) {
      return Long.parseLong(user);
    }
    return Passwd.idsOf(Set.of(user)).values().stream()
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "--user: no user "
                        + FormatException.quote(user)
                        + "; give a name or a user id"));
  }
}
