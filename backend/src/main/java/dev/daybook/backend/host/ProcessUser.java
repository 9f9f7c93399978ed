package dev.daybook.backend.host;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Whose jobs a process can run. Any thread may call it.
 *
 * @param userid the user that it runs as
 * @param obstacle what keeps it from becoming another, if anything does
 */
public record ProcessUser(long userid, Optional<String> obstacle) {
  /** To the kernel, this id means "leave the user as it is". */
  private static final long NO_USER = 0xFFFF_FFFFL;

  public static final ProcessUser THIS = read();

  private static ProcessUser read() {
    try {
      long userid =
          Integer.toUnsignedLong((Integer) Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
      if (userid != 0) {
        return new ProcessUser(userid, Optional.of("the daemon is not root"));
      }
      String trial = "setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps=-all true";
      return new ProcessUser(
          userid,
          SystemTools.succeeds(List.of(SystemTools.SHELL, "-c", "command -v getent && " + trial))
              ? Optional.empty()
              : Optional.of("the daemon lacks setpriv, getent or the right to switch user"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Why this user's tasks cannot be run, if they cannot. */
  public Optional<String> refusal(long user) {
    if (user == userid) {
      return Optional.empty();
    }
    return (user < 0 || user >= NO_USER ? Optional.of("no user has that id") : obstacle)
        .map(cause -> "cannot run tasks as user " + user + ": " + cause);
  }
}
