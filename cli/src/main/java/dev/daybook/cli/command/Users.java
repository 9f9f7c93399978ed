package dev.daybook.cli.command;

import dev.daybook.replay.user.Passwd;
import dev.daybook.statemachine.format.FormatException;
import java.util.Set;

/** Users as they are typed. */
public final class Users {
  private Users() {}

  public static boolean isNumber(String user) {
    return user.matches("[0-9]{1,10}");
  }

  /** The id of a user who was given by name or by number. */
  public static long id(String user) {
    if (isNumber(user)) {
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
