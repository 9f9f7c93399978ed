package dev.daybook.backend.host;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Runs the system's tools for what Java cannot do. Any thread may call it. */
public final class SystemTools {
  public static final String SHELL = "/bin/sh";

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

  /** Signals processes or, by negative numbers, groups. Those that have ended are passed over. */
  public static void kill(String signal, List<String> targets) throws IOException {
    List<String> command =
        new ArrayList<>(List.of(SHELL, "-c", "kill \"$@\"", "kill", "-s", signal, "--"));
    command.addAll(targets);
    succeeds(command);
  }

  /** The text of a shell script that is packaged beside a class. */
  public static String script(Class<?> neighbour, String name) {
    try (InputStream text = requireNonNull(neighbour.getResourceAsStream(name))) {
      return new String(text.readAllBytes(), US_ASCII);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
