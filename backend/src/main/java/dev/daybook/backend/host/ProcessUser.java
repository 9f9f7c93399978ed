package dev.daybook.backend.host;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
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

  /** The bits of CAP_SETGID and CAP_SETUID. */
  private static final long SWITCHING_CAPABILITIES = 1 << 6 | 1 << 7;

  public static final ProcessUser THIS = read();

  private static ProcessUser read() {
    try {
      long userid =
          Integer.toUnsignedLong((Integer) Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
      if (userid != 0) {
        return new ProcessUser(userid, Optional.of("the daemon is not root"));
      }
      boolean maySwitch =
          Files.readAllLines(Path.of("/proc/self/status")).stream()
              .anyMatch(
                  line ->
                      line.startsWith("CapEff:")
                          && (Long.parseUnsignedLong(line.substring("CapEff:".length()).strip(), 16)
                                  & SWITCHING_CAPABILITIES)
                              == SWITCHING_CAPABILITIES);
      return new ProcessUser(
          userid,
          maySwitch ? Optional.empty() : Optional.of("the daemon lacks the right to switch user"));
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
