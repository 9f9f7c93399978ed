package dev.daybook.backend.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.List;
import java.util.Set;

/** Runs the system's tools for what Java cannot do. Any thread may call it. */
public final class SystemTools {

  private SystemTools() {}

  /** A command that gets nothing of the daemon's environment but the way to find tools. */
  public static ProcessBuilder isolated(List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().keySet().retainAll(Set.of("PATH"));
    return builder;
  }

  public static boolean succeeds(List<String> command) throws IOException {
    Process process =
        isolated(command)
            .directory(new File("/"))
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD)
            .start();
    try {
      return process.waitFor() == 0;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for " + command.get(0));
    }
  }

  /** What a command prints, whatever its exit code. */
  public static String outputOf(List<String> command) throws IOException {
    try (InputStream output =
        isolated(command).redirectError(Redirect.DISCARD).start().getInputStream()) {
      return new String(output.readAllBytes(), UTF_8);
    }
  }
}
